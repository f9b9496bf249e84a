// The stores of ten.c.
void fill(volatile int *block) {
  for (int i = 0; i < 10; ++i)
    block[i] = i;
}
