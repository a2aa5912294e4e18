#include <csignal>
#include <cstdio>
#include <new>

#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"

namespace stoker::cli {
namespace {

constexpr int kBadData = 1;
constexpr int kBadUsage = 2;

// Only one command runs, so they can share what their flags fill.
struct Request {
  SourceFlags source;
  LoaderOptions cat{.order = Order::sequential};
  LoaderOptions show{.batch_size = 36};
  LoaderOptions bench{.batch_size = 100};
  ConvertFlags convert;
  std::optional<Layout> stored_layout;
  std::string png;
  double seconds = 1;
  bool json = false;
};

CLI::App& add_command(CLI::App& app, const char* name, const char* help, Request& request) {
  CLI::App& command = *app.add_subcommand(name, help);
  add_source_flags(command, request.source);
  return command;
}

void add_commands(CLI::App& app, Request& request) {
  CLI::App& info_command =
      add_command(app, "info", "Read everything once, and describe it", request);
  info_command.add_flag("--json", request.json, "Print JSON");
  add_layout_flag(info_command, request.stored_layout);
  info_command.callback([&] { info(request.source, request.stored_layout, request.json); });

  CLI::App& cat_command =
      add_command(app, "cat", "Print each sample's values, then its label", request);
  add_order_flags(cat_command, request.cat);
  cat_command.callback([&] { cat(request.source, request.cat); });

  CLI::App& show_command =
      add_command(app, "show", "Draw one batch as a model would get it", request);
  show_command.add_option("-o,--output", request.png, "The PNG file to write")->required();
  add_order_flags(show_command, request.show);
  add_batch_flags(show_command, request.show);
  show_command.callback([&] { show(request.source, request.show, request.png); });

  CLI::App& convert_command =
      add_command(app, "convert", "Write as LMDB, CSV, npz or IDX", request);
  ConvertFlags& flags = request.convert;
  convert_command.add_option("output", flags.output, "Its ending tells the format")->required();
  convert_command.add_option("--to", flags.format, "The format, if the name does not tell")
      ->check(CLI::IsMember({"lmdb", "csv", "npz", "idx"}));
  convert_command.add_option("--labels-output", flags.labels_output, "For IDX: the file of labels");
  convert_command.add_flag("--force", flags.force, "Replace the output if it exists");
  CLI::Option* const shuffle =
      convert_command.add_flag("--shuffle", flags.shuffle, "Write in a random order");
  convert_command.add_option("--seed", flags.seed, "For --shuffle")->needs(shuffle);
  convert_command.callback([&] { convert(request.source, request.convert); });

  CLI::App& bench_command = add_command(app, "bench", "Measure samples per second", request);
  bench_command.add_option("--seconds", request.seconds, "For each placement")
      ->check(CLI::PositiveNumber);
  add_order_flags(bench_command, request.bench);
  add_batch_flags(bench_command, request.bench);
  request.bench.transforms[0].dtype = DType::f32;
  bench_command.callback([&] { bench(request.source, request.bench, request.seconds); });

  app.add_subcommand("devices", "Show the GPUs, or why there are none")->callback(devices);
}

int complain(const std::string& message, int status) {
  std::fflush(stdout);
  std::fprintf(stderr, "stoker: %s\n", message.c_str());
  return status;
}

int run(int argc, char** argv) try {
  Request request;
  CLI::App app("Looks into, converts and times data sets for training.", "stoker");
  app.set_version_flag("--version", "stoker " STOKER_VERSION);
  app.require_subcommand(1);
  add_commands(app, request);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsage;
  }
  flush_output();
  return 0;
} catch (const OptionError& error) {
  return complain(error.what_with(flag_for), kBadUsage);
} catch (const RowError& error) {
  return complain(error.what_with(flag_for) + " To leave such rows out, give --skip-bad-rows.",
                  kBadData);
} catch (const Error& error) {
  return complain(error.what_with(flag_for), kBadData);
} catch (const std::bad_alloc&) {
  return complain("out of memory. Raise the memory limit, or use smaller samples.", kBadData);
} catch (const std::exception& error) {
  return complain(error.what(), kBadData);
}

}  // namespace
}  // namespace stoker::cli

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on file size is an error, which cleans up
  return stoker::cli::run(argc, argv);
}
