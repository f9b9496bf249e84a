// Takes NVTX's nested ranges. NVTX loads the runtime as its tool, and lets it fill in tables of
// functions; see tool_variables.c. Those that are left out do nothing.
#include "base/internal_alloc.h"
#include "base/reentrancy.h"
#include "stats/named_ranges.h"

#include <wchar.h>

enum { CALLBACKS_TABLE = 1, CORE_MODULE = 1, DOMAIN_MODULE = 5 };
enum { PUSH_EX = 8, PUSH_TEXT = 9, PUSH_WIDE = 10, POP = 11 };
enum { DOMAIN_PUSH = 4, DOMAIN_POP = 5, REGISTER_TEXT = 10, REGISTER_WIDE = 11 };
enum { MESSAGE_TEXT = 1, MESSAGE_WIDE = 2, MESSAGE_REGISTERED = 3 };
enum { NO_LEVEL = -2 }; // What a push or a pop returns when there is no tool.
enum { NAME_BYTES = 256 };

typedef void (*any_function)(void);

struct callbacks_table {
  size_t bytes;
  int (*get_module)(int module, any_function ***functions, unsigned *count);
};

struct attributes {
  uint16_t version, bytes;
  uint32_t category, color_type, color, payload_type, reserved;
  uint64_t payload;
  int32_t message_type;
  const void *message;
};

// As UTF-8, whatever the locale. A long name is cut.
static const char *narrowed(const wchar_t *wide, char text[NAME_BYTES]) {
  enum { LONGEST_BYTES = 4 };
  size_t length = 0;
  for (; wide && *wide && length + LONGEST_BYTES < NAME_BYTES; wide++) {
    uint32_t code = *wide;
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    text[length++] = (char)(more ? 0xff80 >> more | code >> 6 * more : code);
    while (more--)
      text[length++] = (char)(0x80 | (code >> 6 * more & 0x3f));
  }
  text[length] = '\0';
  return text;
}

static int push_text(const char *name) {
  named_range_push(name);
  return NO_LEVEL;
}

static int push_wide(const wchar_t *name) {
  return push_text(narrowed(name, (char[NAME_BYTES]){0}));
}

static int push_attributes(const struct attributes *attributes) {
  int type = attributes ? attributes->message_type : 0;
  if (type == MESSAGE_WIDE)
    return push_wide(attributes->message);
  return push_text(type == MESSAGE_TEXT || type == MESSAGE_REGISTERED ? attributes->message : NULL);
}

static int push_in_domain(void *domain, const struct attributes *attributes) {
  (void)domain;
  return push_attributes(attributes);
}

static int pop(void) {
  named_range_pop();
  return NO_LEVEL;
}

// A registered string's handle is its copy.
static const char *register_text(void *domain, const char *text) {
  (void)domain;
  bool was_own_work = own_work_begin();
  const char *copy = text ? internal_strdup(text) : NULL;
  own_work_end(was_own_work);
  return copy;
}

static const char *register_wide(void *domain, const wchar_t *text) {
  return register_text(domain, narrowed(text, (char[NAME_BYTES]){0}));
}

static const struct {
  int module;
  unsigned index;
  any_function function;
} functions[] = {
    {CORE_MODULE, PUSH_EX, (any_function)push_attributes},
    {CORE_MODULE, PUSH_TEXT, (any_function)push_text},
    {CORE_MODULE, PUSH_WIDE, (any_function)push_wide},
    {CORE_MODULE, POP, (any_function)pop},
    {DOMAIN_MODULE, DOMAIN_PUSH, (any_function)push_in_domain},
    {DOMAIN_MODULE, DOMAIN_POP, (any_function)pop},
    {DOMAIN_MODULE, REGISTER_TEXT, (any_function)register_text},
    {DOMAIN_MODULE, REGISTER_WIDE, (any_function)register_wide},
};

EXPORT int InitializeInjectionNvtx2(const void *(*get_table)(uint32_t id)) {
  const struct callbacks_table *table = get_table(CALLBACKS_TABLE);
  for (size_t i = 0; table && i < COUNT_OF(functions); i++) {
    any_function **slots;
    unsigned count;
    if (table->get_module(functions[i].module, &slots, &count) && functions[i].index < count)
      *slots[functions[i].index] = functions[i].function;
  }
  return table != NULL;
}
