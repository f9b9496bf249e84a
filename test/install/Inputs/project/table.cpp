// The host side of a user's project.
int *make_table(int count) {
  volatile int *table = new int[count];
  for (int i = 0; i < count; ++i)
    table[i] = i;
  return const_cast<int *>(table);
}
