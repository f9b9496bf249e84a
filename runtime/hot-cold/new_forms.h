// The eight forms of operator new: FORM(name, parameters, arguments, alignment).
#pragma once

#define UNWRAP(...) __VA_ARGS__

#define FORMS_OF_NEW(FORM, name)                                                                   \
  FORM(name, (size_t bytes), (bytes), 1)                                                           \
  FORM(name##RKSt9nothrow_t, (size_t bytes, const void *tag), (bytes, tag), 1)                     \
  FORM(name##St11align_val_t, (size_t bytes, size_t align), (bytes, align), align)                 \
  FORM(name##St11align_val_tRKSt9nothrow_t, (size_t bytes, size_t align, const void *tag),         \
       (bytes, align, tag), align)

#define EACH_NEW(FORM) FORMS_OF_NEW(FORM, _Znwm) FORMS_OF_NEW(FORM, _Znam)
