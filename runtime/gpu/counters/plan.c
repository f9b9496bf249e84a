// Reads a kernel's plan from its code object on the device.
#include "gpu/counters/plan.h"

#include "abi/device_counters.h"
#include "base/hash.h"
#include "base/internal_alloc.h"

// Returns the next `bytes` bytes.
static void *take(char **cursor, size_t bytes) {
  *cursor += bytes;
  return *cursor - bytes;
}

static size_t array_bytes(const struct gpu_plan *header) {
  return header->argument_count * sizeof(struct gpu_argument) +
         header->base_count * sizeof(struct gpu_base) +
         header->site_count * sizeof(struct gpu_traced_site) +
         header->node_count * sizeof(struct gpu_node) +
         header->step_count * sizeof(struct gpu_step);
}

// The runtime's own arrays come first, and then the device's. Returns where those start.
static char *lay_out(struct plan *plan) {
  const struct gpu_plan *header = &plan->header;
  char *cursor = (char *)(plan + 1);
  plan->variables = take(&cursor, header->variable_count * sizeof *plan->variables);
  plan->counts = take(&cursor, header->site_count * sizeof *plan->counts);
  plan->inputs = take(&cursor, header->node_count * sizeof *plan->inputs);
  plan->input_nodes = take(&cursor, round_up(header->node_count * sizeof(uint16_t), WORD_BYTES));
  char *arrays = cursor;
  plan->arguments = take(&cursor, header->argument_count * sizeof *plan->arguments);
  plan->bases = take(&cursor, header->base_count * sizeof *plan->bases);
  plan->sites = take(&cursor, header->site_count * sizeof *plan->sites);
  plan->formula.nodes = take(&cursor, header->node_count * sizeof(struct gpu_node));
  plan->formula.steps = (struct gpu_step *)cursor;
  plan->formula.step_count = header->step_count;
  plan->formula.site_count = header->site_count;
  plan->formula.arguments = plan->inputs;
  return arrays;
}

static bool fetch(struct device *device, void *to, uint64_t from, size_t bytes) {
  return !bytes || device_copy(device, to, (void *)from, bytes, API_DEVICE_TO_HOST);
}

struct plan *plan_read(struct device *device, const void *address) {
  struct gpu_plan header;
  if (!device_copy(device, &header, address, sizeof header, API_DEVICE_TO_HOST))
    return NULL;
  size_t sent_bytes = array_bytes(&header);
  size_t variable_bytes = header.variable_count * sizeof(struct gpu_variable);
  size_t bytes = sizeof(struct plan) + variable_bytes +
                 header.site_count * sizeof(struct site_count) +
                 header.node_count * (sizeof(int64_t) + sizeof(uint16_t)) + WORD_BYTES + sent_bytes;
  struct plan *plan = internal_alloc(bytes);
  if (!plan)
    return NULL;
  *plan = (struct plan){header, .allocated_bytes = bytes, .references = 1, .device = device->number,
                        .device_generation = device->generation};
  char *arrays = lay_out(plan);
  if (!fetch(device, arrays, header.arrays, sent_bytes) ||
      !fetch(device, plan + 1, header.variables, variable_bytes)) {
    internal_free(plan, bytes);
    return NULL;
  }
  plan->sources = sources_for(device, &header);
  for (size_t node = 0; node < header.node_count; node++)
    if (plan->formula.nodes[node].operation == GPU_ARGUMENT)
      plan->input_nodes[plan->input_count++] = node;
  for (size_t i = (char *)plan->formula.nodes - arrays; i < sent_bytes; i++)
    plan->hash = hash_step(plan->hash, arrays[i]);
  // A site's number depends on what else is in its module.
  for (size_t i = 0; i < header.site_count; i++) {
    const struct gpu_base *base = &plan->bases[plan->sites[i].base];
    plan->hash = hash_step(plan->hash, gpu_key_bits(plan->sites[i].site, 0, GPU_KEY_NUMBER));
    plan->hash = hash_step(plan->hash, (uint64_t)base->argument << 32 | base->offset);
  }
  return plan;
}

void plan_release(struct plan *plan) {
  plan->references--;
  if (!plan->references)
    internal_free(plan, plan->allocated_bytes);
}
