// Many small blocks from few stacks: fractions of long numbers, with a new block for each result.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CALLED __attribute__((noinline)) static

// Its digits have 16 bits, the lowest first. Each function frees the numbers that it is given.
struct number {
  int length;
  uint16_t digits[];
};

CALLED struct number *new_number(int length) {
  struct number *number = malloc(sizeof *number + length * sizeof *number->digits);
  if (!number)
    abort();
  number->length = length;
  return number;
}

static uint32_t digit(const struct number *number, int index) {
  return index < number->length ? number->digits[index] : 0;
}

static struct number *trimmed(struct number *number) {
  while (number->length && !number->digits[number->length - 1])
    number->length--;
  return number;
}

CALLED struct number *from_small(uint16_t value) {
  struct number *number = new_number(1);
  number->digits[0] = value;
  return trimmed(number);
}

CALLED struct number *copy(const struct number *from) {
  struct number *to = new_number(from->length);
  for (int i = 0; i < from->length; i++)
    to->digits[i] = from->digits[i];
  return to;
}

CALLED struct number *add(struct number *a, struct number *b) {
  struct number *sum = new_number((a->length > b->length ? a->length : b->length) + 1);
  uint32_t carry = 0;
  for (int i = 0; i < sum->length; i++, carry >>= 16) {
    carry += digit(a, i) + digit(b, i);
    sum->digits[i] = carry;
  }
  free(a);
  free(b);
  return trimmed(sum);
}

CALLED struct number *multiply(struct number *a, struct number *b) {
  struct number *product = new_number(a->length + b->length);
  for (int i = 0; i < a->length; i++)
    product->digits[i] = 0;
  for (int j = 0; j < b->length; j++) {
    uint32_t carry = 0;
    for (int i = 0; i < a->length; i++, carry >>= 16) {
      carry += (uint32_t)a->digits[i] * b->digits[j] + product->digits[i + j];
      product->digits[i + j] = carry;
    }
    product->digits[a->length + j] = carry;
  }
  free(a);
  free(b);
  return trimmed(product);
}

CALLED struct number *divide(struct number *a, uint16_t divisor, uint32_t *rest) {
  struct number *quotient = new_number(a->length);
  *rest = 0;
  for (int i = a->length - 1; i >= 0; i--) {
    *rest = *rest << 16 | a->digits[i]; // NOLINT(clang-analyzer-core.UndefinedBinaryOperatorResult)
    quotient->digits[i] = *rest / divisor;
    *rest %= divisor;
  }
  free(a);
  return trimmed(quotient);
}

CALLED unsigned small_factors(struct number *number) {
  static const uint16_t primes[] = {2, 3, 5, 7, 11};
  unsigned count = 0;
  for (size_t i = 0; i < sizeof primes / sizeof *primes; i++) {
    uint32_t rest;
    free(divide(copy(number), primes[i], &rest));
    count += !rest;
  }
  free(number);
  return count;
}

// Goes through the convergents of a continued fraction whose terms come from `seed`.
CALLED unsigned convergents(unsigned seed) {
  struct number *before = from_small(1), *last = from_small(seed % 9 + 1);
  unsigned count = 0;
  for (int step = 0; step < 200; step++, seed = seed * 1664525 + 1013904223) {
    struct number *next = add(multiply(copy(last), from_small((seed >> 26) + 1)), before);
    before = last;
    last = next;
    count += seed >> 31 ? small_factors(copy(next)) : small_factors(add(copy(next), copy(before)));
  }
  free(before);
  free(last);
  return count;
}

CALLED unsigned search(unsigned seed, int depth) {
  if (!depth)
    return convergents(seed);
  return search(seed * 3, depth - 1) * 3 + search(seed * 5 + 1, depth - 1) * 5;
}

int main(int argc, char **argv) {
  long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
  unsigned sum = 0;
  for (unsigned seed = 0; seed < rounds * 25; seed++)
    sum += search(seed, 3);
  printf("%u\n", sum);
}
