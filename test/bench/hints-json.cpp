// A program on nlohmann-json with documents that are kept and never read, kept and read often, and
// thrown away at once. hints-against-llvm.py runs it.
#include <nlohmann/json.hpp>

#include <chrono>
#include <cstdio>

using nlohmann::json;

static std::string make_text(int entries) {
  std::string text = "[";
  for (int i = 0; i < entries; ++i)
    text += R"({"id":)" + std::to_string(i) + R"(,"notes":[1,2,3,4,5,6,7,8],"text":")" +
            std::string(2000, 'x') + R"("},)";
  return text + "{}]";
}

int main() {
  const std::string text = make_text(50);
  const json archive = json::parse(text);
  const json index = json::parse(text);
  json spare = json::array();
  spare.get_ref<json::array_t &>().reserve(10000);
  size_t sum = 0;
  using clock = std::chrono::steady_clock;
  for (auto end = clock::now() + std::chrono::seconds(8); clock::now() < end;) {
    for (const json &entry : index)
      sum += entry.value("id", 0);
    sum += json::parse(R"({"short":"lived"})").size();
  }
  printf("%d\n", sum > archive.size() + spare.size());
}
