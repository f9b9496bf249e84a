// Interprets DWARF call frame information as far as cfi.h needs.
#include "stacks/cfi.h"

#include "base/compiler.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <string.h>

enum { MAX_REMEMBERED = 8 };

// One row of the table that the instructions describe.
struct row {
  uint64_t cfa_register;
  int64_t cfa_offset;
  bool cfa_is_stored; // At cfa_register + cfa_offset.
  bool cannot_follow, is_outermost;
  int64_t bp_offset; // From the CFA; 0 if not saved there.
};

struct machine {
  const uint8_t *at;
  uintptr_t location;
  uint64_t code_factor;
  int64_t data_factor;
  struct row row, initial, remembered[MAX_REMEMBERED];
  unsigned remembered_count;
};

static uint64_t take_fixed(const uint8_t **at, size_t bytes) {
  uint64_t value = 0;
  for (size_t i = 0; i < bytes; i++)
    value |= (uint64_t)(*at)[i] << (8 * i);
  *at += bytes;
  return value;
}

static uint64_t take_leb(const uint8_t **at, bool is_signed) {
  uint64_t value = 0;
  unsigned shift = 0;
  uint8_t byte;
  do {
    byte = take_fixed(at, 1);
    value |= (uint64_t)(byte & 0x7f) << shift;
    shift += 7;
  } while (byte & 0x80 && shift < 64);
  return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static uint64_t take_unsigned(const uint8_t **at) {
  return take_leb(at, false);
}

static int64_t take_signed(const uint8_t **at) {
  return (int64_t)take_leb(at, true);
}

// The low four bits of a pointer encoding give its size.
static uint64_t take_encoded(const uint8_t **at, uint8_t encoding) {
  switch (encoding & 0x0f) {
  case DW_EH_PE_uleb128:
  case DW_EH_PE_sleb128:
    return take_unsigned(at);
  case DW_EH_PE_udata2:
  case DW_EH_PE_sdata2:
    return take_fixed(at, 2);
  case DW_EH_PE_udata4:
  case DW_EH_PE_sdata4:
    return take_fixed(at, 4);
  default:
    return take_fixed(at, 8);
  }
}

// Only one expression is understood: "the word at the frame pointer plus an offset", which gcc
// emits for a function that realigns its stack.
static void define_cfa_by_expression(struct machine *m) {
  uint64_t length = take_unsigned(&m->at);
  const uint8_t *at = m->at;
  m->at += length;
  m->row.cannot_follow = true;
  if (!length || take_fixed(&at, 1) != DW_OP_breg0 + DWARF_FRAME_POINTER)
    return;
  m->row.cfa_offset = take_signed(&at);
  m->row.cfa_register = DWARF_FRAME_POINTER;
  m->row.cfa_is_stored = true;
  m->row.cannot_follow = at + 1 != m->at || *at != DW_OP_deref;
}

static void define_cfa(struct machine *m, uint64_t reg, int64_t offset) {
  m->row.cfa_register = reg;
  m->row.cfa_offset = offset;
  m->row.cfa_is_stored = false;
  m->row.cannot_follow = false;
}

static void save_register(struct machine *m, uint64_t reg, int64_t offset) {
  if (reg == DWARF_FRAME_POINTER)
    m->row.bp_offset = offset;
}

// The instructions that begin with a register.
static void step_register(struct machine *m, uint8_t op) {
  uint64_t reg = take_unsigned(&m->at);
  switch (op) {
  case DW_CFA_def_cfa:
    define_cfa(m, reg, (int64_t)take_unsigned(&m->at));
    break;
  case DW_CFA_def_cfa_sf:
    define_cfa(m, reg, take_signed(&m->at) * m->data_factor);
    break;
  case DW_CFA_def_cfa_register:
    define_cfa(m, reg, m->row.cfa_offset);
    break;
  case DW_CFA_offset_extended:
    save_register(m, reg, (int64_t)take_unsigned(&m->at) * m->data_factor);
    break;
  case DW_CFA_offset_extended_sf:
    save_register(m, reg, take_signed(&m->at) * m->data_factor);
    break;
  case DW_CFA_restore_extended:
    save_register(m, reg, m->initial.bp_offset);
    break;
  case DW_CFA_same_value:
    save_register(m, reg, 0);
    break;
  case DW_CFA_undefined:
    m->row.is_outermost |= reg == DWARF_RETURN_ADDRESS;
    break;
  case DW_CFA_register:
  case DW_CFA_val_offset:
  case DW_CFA_val_offset_sf:
    take_unsigned(&m->at);
    m->row.cannot_follow |= reg == DWARF_RETURN_ADDRESS;
    break;
  case DW_CFA_expression:
  case DW_CFA_val_expression: {
    uint64_t length = take_unsigned(&m->at);
    m->at += length;
    break;
  }
  default:
    m->row.is_outermost = true;
  }
}

static void step_extended(struct machine *m, uint8_t op) {
  switch (op) {
  case DW_CFA_nop:
    break;
  case DW_CFA_advance_loc1:
  case DW_CFA_advance_loc2:
  case DW_CFA_advance_loc4:
    m->location += take_fixed(&m->at, 1u << (op - DW_CFA_advance_loc1)) * m->code_factor;
    break;
  case DW_CFA_def_cfa_offset:
    m->row.cfa_offset = (int64_t)take_unsigned(&m->at);
    break;
  case DW_CFA_def_cfa_offset_sf:
    m->row.cfa_offset = take_signed(&m->at) * m->data_factor;
    break;
  case DW_CFA_def_cfa_expression:
    define_cfa_by_expression(m);
    break;
  case DW_CFA_remember_state:
    m->remembered[m->remembered_count++ % MAX_REMEMBERED] = m->row;
    break;
  case DW_CFA_restore_state:
    m->remembered_count--;
    m->row = m->remembered[m->remembered_count % MAX_REMEMBERED];
    break;
  case DW_CFA_GNU_args_size:
    take_unsigned(&m->at);
    break;
  default:
    step_register(m, op);
  }
}

static void run(struct machine *m, const uint8_t *end, uintptr_t pc) {
  while (m->at < end && m->location <= pc && !m->row.is_outermost) {
    uint8_t op = *m->at++, operand = op & 0x3f;
    switch (op & 0xc0) {
    case DW_CFA_advance_loc:
      m->location += operand * m->code_factor;
      break;
    case DW_CFA_offset:
      save_register(m, operand, (int64_t)take_unsigned(&m->at) * m->data_factor);
      break;
    case DW_CFA_restore:
      save_register(m, operand, m->initial.bp_offset);
      break;
    default:
      step_extended(m, op);
    }
  }
}

struct common_entry {
  uint8_t pointer_encoding;
  bool has_augmentation, is_signal_frame;
};

// Reads a CIE and runs its initial instructions.
static struct common_entry run_common_entry(struct machine *m, const uint8_t *at) {
  struct common_entry common = {0};
  uint64_t length = take_fixed(&at, 4);
  const uint8_t *end = at + length;
  at += 5; // The id and the version.
  const char *letter = (const char *)at;
  at += strlen(letter) + 1;
  m->code_factor = take_unsigned(&at);
  m->data_factor = take_signed(&at);
  take_unsigned(&at); // The return address column.
  m->at = at;
  if (*letter == 'z') {
    common.has_augmentation = true;
    length = take_unsigned(&at);
    m->at = at + length;
    for (letter++; *letter; letter++) {
      uint8_t encoding = strchr("RPL", *letter) ? take_fixed(&at, 1) : 0;
      if (*letter == 'R')
        common.pointer_encoding = encoding;
      else if (*letter == 'P')
        take_encoded(&at, encoding);
      common.is_signal_frame |= *letter == 'S';
    }
  }
  run(m, end, UINTPTR_MAX);
  m->initial = m->row;
  return common;
}

// Searches the sorted table in .eh_frame_hdr for the last FDE that starts at or before `pc`.
static const uint8_t *find_entry(uintptr_t pc, uintptr_t *start) {
  struct dl_find_object object;
  if (_dl_find_object((void *)pc, &object) != 0 || !object.dlfo_eh_frame)
    return NULL;
  const uint8_t *header = object.dlfo_eh_frame, *at = header + 4;
  if (header[2] != DW_EH_PE_udata4 || header[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
    return NULL;
  take_encoded(&at, header[1]);
  size_t low = 0, high = take_fixed(&at, 4);
  const struct {
    int32_t start, entry;
  } *table = (const void *)at;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if ((uintptr_t)header + table[middle].start <= pc)
      low = middle + 1;
    else
      high = middle;
  }
  if (!low)
    return NULL;
  *start = (uintptr_t)header + table[low - 1].start;
  return header + table[low - 1].entry;
}

static struct frame_rule rule_for(const struct row *row) {
  uint64_t offset = row->cfa_is_stored ? -row->cfa_offset : row->cfa_offset;
  uint64_t bp_words = -row->bp_offset / WORD_BYTES;
  bool from_bp = row->cfa_register == DWARF_FRAME_POINTER;
  if (row->cannot_follow || row->is_outermost ||
      (!from_bp && row->cfa_register != DWARF_STACK_POINTER) ||
      offset / WORD_BYTES >> RULE_OFFSET_BITS || bp_words >> RULE_BP_BITS)
    return (struct frame_rule){.kind = FRAME_LAST};
  struct frame_rule rule = {from_bp ? FRAME_FROM_BP : FRAME_FROM_SP, offset / WORD_BYTES, bp_words};
  if (row->cfa_is_stored)
    rule.kind = FRAME_REALIGNED;
  else if (from_bp && rule.offset_words == 2 && bp_words == 2)
    rule.kind = FRAME_POINTER;
  return rule;
}

struct frame_rule cfi_rule_at(uintptr_t pc) {
  uintptr_t start;
  const uint8_t *at = find_entry(pc, &start);
  if (!at)
    return (struct frame_rule){.kind = FRAME_LAST};
  uint64_t length = take_fixed(&at, 4);
  const uint8_t *body = at;
  struct machine m = {0};
  struct common_entry common = run_common_entry(&m, body - take_fixed(&at, 4));

  take_encoded(&at, common.pointer_encoding);
  if (pc - start >= take_encoded(&at, common.pointer_encoding))
    return (struct frame_rule){.kind = FRAME_LAST};
  if (common.is_signal_frame)
    return (struct frame_rule){.kind = FRAME_SIGNAL};
  uint64_t augmentation_bytes = common.has_augmentation ? take_unsigned(&at) : 0;
  m.at = at + augmentation_bytes;
  m.location = start;
  run(&m, body + length, pc);
  return rule_for(&m.row);
}
