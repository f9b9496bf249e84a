// Stands in for ROCTx's library, whose calls return the level of their range.
static int level;

int roctxRangePushA(const char *name) {
  (void)name;
  return level++;
}

int roctxRangePop(void) {
  return --level;
}
