// Runs a program as a child, and passes its signals and its exit status on.
#include "support/child.h"

#include "support/message.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNALLED = 128 };

static const int passed_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                     SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD};

static _Noreturn void fail_to_start(const char *program, int error) {
  g_autofree char *name = printable(program);
  const char *fix = "check that it is an executable program";
  if (error == ENOENT && !strchr(program, '/') && access(program, X_OK) == 0)
    fix = "put ./ before a program in this folder";
  else if (error == ENOENT)
    fix = "check the program's path";
  fprintf(stderr, "gpu-memprof: %s: %s; %s\n", name, strerror(error), fix);
  _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

// The terminal sends its signals to the child as well, so only those of kill() are passed on.
static int wait_for(pid_t child, const sigset_t *signals) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t info;
    if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD && info.si_code != SI_KERNEL &&
        info.si_pid != child)
      kill(child, info.si_signo);
  }
  return status;
}

int child_run(char **words, void (*set_up)(void *), void *data, pid_t *pid) {
  sigset_t signals, old_mask;
  sigemptyset(&signals);
  for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++)
    sigaddset(&signals, passed_signals[i]);
  sigprocmask(SIG_BLOCK, &signals, &old_mask);
  // If SIGCHLD is ignored, the kernel throws the child's status away.
  sighandler_t old_handler = signal(SIGCHLD, SIG_DFL);
  int errors[2]; // Carries errno from a failed exec; a successful one closes it.
  *pid = pipe2(errors, O_CLOEXEC) == 0 ? fork() : -1;
  if (*pid < 0)
    fail("cannot start a process: %s; check `ulimit -a`", strerror(errno));
  int error = 0;
  if (*pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL); // SIGKILL is the one signal that we cannot pass on.
    set_up(data);
    signal(SIGCHLD, old_handler);
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    execvp(words[0], words);
    error = errno;
    _exit(write(errors[1], &error, sizeof error) < 0);
  }
  close(errors[1]);
  if (read(errors[0], &error, sizeof error) > 0)
    fail_to_start(words[0], error);
  close(errors[0]);
  int status = wait_for(*pid, &signals);

  // Drop the signals that were meant for the child, and turn those of failed writes into errors.
  while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0)
    continue;
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  sigprocmask(SIG_SETMASK, &old_mask, NULL);
  return status;
}

int child_pass_on(int status) {
  if (!WIFSIGNALED(status))
    return WEXITSTATUS(status);
  prctl(PR_SET_DUMPABLE, 0); // Our core would overwrite the child's.
  signal(WTERMSIG(status), SIG_DFL);
  raise(WTERMSIG(status));
  return EXIT_SIGNALLED + WTERMSIG(status);
}
