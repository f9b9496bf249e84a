// Trees of small objects: nlohmann-json builds, prints, parses and walks a document.
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

int main(int argc, char **argv) {
  long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1, sum = 0;
  for (long round = 0; round < rounds; ++round) {
    nlohmann::json records = nlohmann::json::array();
    for (int i = 0; i < 4000; ++i)
      records.push_back({{"id", i},
                         {"name", "the record numbered " + std::to_string(i)},
                         {"samples", {i * 0.5, i + 1, i % 7}},
                         {"origin", {{"x", i % 100}, {"valid", i % 3 == 0}}}});
    for (const auto &record : nlohmann::json::parse(records.dump()))
      sum += record["origin"]["x"].get<long>() + record["name"].get<std::string>().size();
  }
  std::printf("%ld\n", sum);
}
