// The limits of the cards that the device stands for.
#include "architecture.h"
#include "settings.h"

const int cuda_max_groups[3] = {INT32_MAX, 65535, 65535};
const int cuda_max_group_size[3] = {MAX_GROUP_SIZE, MAX_GROUP_SIZE, 64};

int compute_capability(const struct cpu_module *module) {
  if (module->architecture[0] != 's')
    return 0;
  int number = 0;
  for (const char *c = module->architecture + sizeof "sm_" - 1; *c >= '0' && *c <= '9'; ++c)
    number = 10 * number + (*c - '0');
  return number;
}

uint64_t shared_bytes_of_unit(const struct cpu_module *module) {
  int capability = compute_capability(module);
  if (!capability || capability == 75)
    return MAX_SHARED_BYTES;
  if (capability < 70)
    return 48 << 10;
  if (capability < 75)
    return 96 << 10;
  if (capability == 80 || capability == 87)
    return 163 << 10;
  return capability >= 90 && capability < 120 ? 227 << 10 : 99 << 10;
}
