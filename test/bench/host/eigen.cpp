// Dense linear algebra: Eigen multiplies matrices and solves by Cholesky and LU.
#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <cstdio>
#include <cstdlib>

int main(int argc, char **argv) {
  long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1;
  const int size = 300;
  Eigen::MatrixXd a = Eigen::MatrixXd::NullaryExpr(size, size, [](Eigen::Index i, Eigen::Index j) {
    return 1.0 / double(1 + (i * 31 + j) % 17);
  });
  Eigen::VectorXd x = Eigen::VectorXd::Ones(size);
  for (long round = 0; round < rounds; ++round) {
    Eigen::MatrixXd gram = a.transpose() * a + size * Eigen::MatrixXd::Identity(size, size);
    x = gram.llt().solve(x) + gram.partialPivLu().solve(a * x);
    x.normalize();
  }
  std::printf("%.6f\n", x.sum());
}
