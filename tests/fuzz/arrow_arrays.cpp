// The input chooses options, types and values. The C interface gives no sizes of buffers, so those
// are right; lengths of children, offsets, indices and views are not.
#include <array>

#include "../support/arrow_arrays.hpp"
#include "harness.hpp"

namespace stoker::fuzz {
namespace {

using test::c_data::Buffer;
using test::c_data::Node;

class ArrayMaker {
 public:
  explicit ArrayMaker(std::string_view input) : rest_(input) {}

  // Ones, once the input is used up.
  int byte() {
    if (rest_.empty()) return 1;
    return static_cast<unsigned char>(std::exchange(rest_, rest_.substr(1))[0]);
  }

  Node array(const std::string& name, std::int64_t rows, int depth) {
    constexpr auto kScalars = std::to_array<std::pair<const char*, int>>({{"c", 1},
                                                                          {"S", 2},
                                                                          {"i", 4},
                                                                          {"l", 8},
                                                                          {"L", 8},
                                                                          {"e", 2},
                                                                          {"f", 4},
                                                                          {"g", 8},
                                                                          {"b", 1},
                                                                          {"n", 0},
                                                                          {"d:38,2", 16},
                                                                          {"d:9,0,32", 4},
                                                                          {"tsu:", 8}});
    const int kind = byte() % (depth < 3 ? 20 : 15);
    const int style = byte();
    Node node{name, "+s", std::max<std::int64_t>(rows - (style == 255 ? 1 : 0), 0)};
    node.offset = style % 3;
    const std::int64_t cells = node.offset + node.length;
    if ((style & 4) != 0) node.buffers[0] = bytes((cells + 7) / 8);
    if (kind < 13) {
      node.format = kScalars[kind].first;
      node.buffers.push_back(bytes(cells * kScalars[kind].second));
    } else if (kind < 15) {
      (kind == 13 ? add_text(node, cells) : add_views(node, cells));
    } else {
      add_children(node, kind, cells, depth + 1);
    }
    return node;
  }

 private:
  Buffer bytes(std::int64_t count) {
    Buffer buffer(count);
    for (char& each : buffer) each = static_cast<char>(byte());
    return buffer;
  }

  std::vector<std::int32_t> offsets(std::int64_t cells) {
    std::vector<std::int32_t> all(cells + 1);
    for (std::int32_t at = 0; std::int32_t & offset : all) offset = at += (byte() + 2) % 8 - 2;
    return all;
  }

  void add_text(Node& node, std::int64_t cells) {
    const std::vector<std::int32_t> all = offsets(cells);
    node.format = "u";
    node.buffers.push_back(test::c_data::buffer_of(all));
    node.buffers.push_back(bytes(std::max(all.back(), 0)));
  }

  void add_views(Node& node, std::int64_t cells) {
    std::vector<std::int32_t> words(cells * 4);
    for (std::int32_t& word : words) word = byte() % 32 - 1;
    node.format = "vu";
    node.buffers.push_back(test::c_data::buffer_of(words));
    node.buffers.push_back(bytes(24));
    node.buffers.push_back(test::c_data::buffer_of<std::int64_t>({24}));
  }

  void add_children(Node& node, int kind, std::int64_t cells, int depth) {
    if (kind == 15) {
      node.format = "c";
      node.buffers.push_back(bytes(cells));
      node.dictionary = {array("", 3, depth)};
    } else if (kind == 16) {
      node.format = "+l";
      node.buffers.push_back(test::c_data::buffer_of(offsets(cells)));
      node.children = {array("", 2 * cells + 2, depth)};
    } else if (kind == 17) {
      node.format = "+w:2";
      node.children = {array("", 2 * cells, depth)};
    } else {
      for (const char* member : kind == 18 ? std::vector{"bytes", "path"}
                                           : std::vector{"type", "size", "indices", "values"}) {
        node.children.push_back(array(member, cells, depth));
      }
    }
  }

  std::string_view rest_;
};

}  // namespace

void examine(std::string_view input) {
  ArrayMaker maker(input);
  const int choice = maker.byte();
  TableOptions options{.pictures = {.root = "/dev/null"}};
  if (choice % 16 < 12) options.dtype = static_cast<DType>(choice % 16);
  if ((choice & 16) != 0) options.missing = -1;
  if ((choice & 32) != 0) options.categorical = {0};
  if ((choice & 64) != 0) options.shape = {2};
  if ((choice & 128) != 0) options.label = -1;
  std::vector<Node> columns(1 + maker.byte() % 3);
  for (Node& column : columns) column = maker.array("", 3, 0);
  const auto opened = [&] {
    ArrowArrayStream stream = test::c_data::stream_of({{test::c_data::batch(columns)}});
    return from_arrow(&stream, options);
  };
  const Dataset decoded = opened();
  const std::string rows = read_some(decoded);
  options.stream = true;
  options.classes = decoded.class_names();
  options.vocabularies = decoded.vocabularies();
  const std::string streamed = read_some(opened());
  require(is_variable(decoded.schema()[0]) || streamed == rows);
}

}  // namespace stoker::fuzz
