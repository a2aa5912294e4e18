#pragma once

#include <cerrno>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sources/tables/arrow_abi.hpp"

// A producer of the Arrow C stream interface, written from its specification.
namespace stoker::test::c_data {

/// No larger than it must be, so that a sanitizer sees any read past it. Empty for a null pointer.
using Buffer = std::vector<char>;

template <class T>
Buffer buffer_of(const std::vector<T>& values) {
  const char* const start = reinterpret_cast<const char*>(values.data());
  return {start, start + values.size() * sizeof(T)};
}

inline Buffer bits_of(const std::vector<bool>& bits) {
  Buffer bytes((bits.size() + 7) / 8);
  for (std::size_t i = 0; i < bits.size(); ++i) {
    if (bits[i]) bytes[i / 8] = static_cast<char>(bytes[i / 8] | 1 << i % 8);
  }
  return bytes;
}

/// An array with its schema.
struct Node {
  std::string name;
  std::string format;
  std::int64_t length = 0;
  std::vector<Buffer> buffers{Buffer()};
  std::vector<Node> children{};
  std::vector<Node> dictionary{};  ///< One or none.
  std::int64_t offset = 0;
  std::string metadata{};

  [[nodiscard]] Node with_nulls(const std::vector<std::size_t>& nulls) const {
    std::vector<bool> valid(length, true);
    for (const std::size_t i : nulls) valid[i] = false;
    Node node = *this;
    node.buffers[0] = bits_of(valid);
    return node;
  }

  [[nodiscard]] Node without_first(std::int64_t count) const {
    Node node = *this;
    node.offset += count;
    node.length -= count;
    return node;
  }

  [[nodiscard]] Node with_metadata(const std::string& key, const std::string& value) const {
    const auto word = [](std::size_t count) {
      return std::string(buffer_of<std::int32_t>({static_cast<std::int32_t>(count)}).data(), 4);
    };
    Node node = *this;
    node.metadata = word(1) + word(key.size()) + key + word(value.size()) + value;
    return node;
  }
};

template <class T>
Node numbers(const std::string& name, const std::string& format, const std::vector<T>& values) {
  return {name, format, std::ssize(values), {{}, buffer_of(values)}};
}

inline Node texts(const std::string& name, const std::vector<std::string>& values) {
  std::vector<std::int32_t> offsets{0};
  Buffer letters;
  for (const std::string& value : values) {
    letters.insert(letters.end(), value.begin(), value.end());
    offsets.push_back(static_cast<std::int32_t>(letters.size()));
  }
  return {name, "u", std::ssize(values), {{}, buffer_of(offsets), letters}};
}

inline Node lists(const std::string& name, const std::vector<std::int32_t>& offsets,
                  const Node& values) {
  return {name, "+l", std::ssize(offsets) - 1, {{}, buffer_of(offsets)}, {values}};
}

inline Node fixed_lists(const std::string& name, int width, const Node& values) {
  return {name, "+w:" + std::to_string(width), values.length / width, {{}}, {values}};
}

inline Node coded(const std::string& name, const std::vector<std::int8_t>& indices,
                  const Node& values) {
  Node node = numbers(name, "c", indices);
  node.dictionary = {values};
  return node;
}

inline Node structs(const std::string& name, const std::vector<Node>& members) {
  return {name, "+s", members[0].length, {{}}, members};
}

inline Node batch(const std::vector<Node>& columns) { return structs("", columns); }

/// Owns a tree of ArrowSchemas or ArrowArrays until its root is released.
template <class Struct>
class Export {
 public:
  static void into(Struct* out, const Node& node, const std::shared_ptr<void>& life) {
    auto* const owner = new Export(node, life);
    *out = *owner->add(owner->root_);
    out->private_data = owner;
    out->release = [](Struct* root) {
      delete static_cast<Export*>(root->private_data);
      root->release = nullptr;
    };
  }

 private:
  Export(Node node, std::shared_ptr<void> life) : root_(std::move(node)), life_(std::move(life)) {}

  Struct* add(const Node& node) {
    Struct& made = structs_.emplace_back();
    std::vector<Struct*>& children = children_.emplace_back();
    for (const Node& child : node.children) children.push_back(add(child));
    made.n_children = std::ssize(children);
    made.children = children.data();
    made.dictionary = node.dictionary.empty() ? nullptr : add(node.dictionary[0]);
    made.release = [](Struct* child) { child->release = nullptr; };
    if constexpr (std::is_same_v<Struct, ArrowSchema>) {
      made.format = node.format.c_str();
      made.name = node.name.c_str();
      made.metadata = node.metadata.empty() ? nullptr : node.metadata.data();
    } else {
      std::vector<const void*>& buffers = buffers_.emplace_back();
      for (const Buffer& buffer : node.buffers) {
        buffers.push_back(buffer.empty() ? nullptr : buffer.data());
      }
      made.length = node.length;
      made.offset = node.offset;
      made.null_count = -1;
      made.n_buffers = std::ssize(buffers);
      made.buffers = buffers.data();
    }
    return &made;
  }

  Node root_;
  std::shared_ptr<void> life_;
  std::deque<Struct> structs_;
  std::deque<std::vector<Struct*>> children_;
  std::deque<std::vector<const void*>> buffers_;
};

struct Producer {
  std::vector<Node> batches;
  bool fails_at_end = false;
  std::shared_ptr<void> life{};  ///< Shared by all that has not been released.
  std::size_t next = 0;
};

inline ArrowArrayStream stream_of(Producer producer) {
  static constexpr auto kSelf = [](ArrowArrayStream* stream) {
    return static_cast<Producer*>(stream->private_data);
  };
  return {[](ArrowArrayStream* stream, ArrowSchema* out) {
            Export<ArrowSchema>::into(out, kSelf(stream)->batches[0], kSelf(stream)->life);
            return 0;
          },
          [](ArrowArrayStream* stream, ArrowArray* out) {
            Producer& self = *kSelf(stream);
            out->release = nullptr;
            if (self.next == self.batches.size()) return self.fails_at_end ? EIO : 0;
            Export<ArrowArray>::into(out, self.batches[self.next++], self.life);
            return 0;
          },
          [](ArrowArrayStream* /*stream*/) { return "the query was cancelled"; },
          [](ArrowArrayStream* stream) {
            delete kSelf(stream);
            stream->release = nullptr;
          },
          new Producer(std::move(producer))};
}

}  // namespace stoker::test::c_data
