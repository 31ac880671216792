#include "arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

void add_option(CLI::App& app, const Setting& setting, const std::string& group) {
    const std::string flag = "--" + setting.name;
    const auto set = [&setting, flag](const std::string& text) {
        try {
            setting.set(text);
        } catch (const InputError& error) {
            throw InputError("{}: {}", flag, error.what());
        }
    };
    if (setting.kind == Setting::Kind::input) {
        const auto set_all = [set](const std::vector<std::string>& files) { std::ranges::for_each(files, set); };
        app.add_option_function<std::vector<std::string>>("INPUT", set_all, setting.help)->required()->type_name("");
    } else if (setting.kind == Setting::Kind::toggle) {
        const auto set_flag = [set](std::int64_t count) { set(count > 0 ? "true" : "false"); };
        app.add_flag_function(flag, set_flag, setting.help)->group(group);
    } else {
        const std::string preset = setting.get();
        const std::string help = preset.empty() ? setting.help : fmt::format("{} (default: {})", setting.help, preset);
        const auto set_value = [set, &setting](const std::string& text) { set(text.empty() ? setting.implied : text); };
        CLI::Option* option = app.add_option_function<std::string>(flag, set_value, help);
        option->type_name("VALUE")->group(group)->expected(setting.implied.empty() ? 1 : 0, 1);
    }
}

CLI::App* add_subcommand(CLI::App& app, const Command& command) {
    const std::vector<std::string> words = split(command.name, ' ');
    CLI::App* parent = words.size() == 1 ? &app : app.get_subcommand(words.front());
    return parent->add_subcommand(words.back(), command.help);
}

// Names the first word that nothing took, and the command or flag that was probably meant.
void refuse_leftovers(const CLI::App& app) {
    const CLI::App* deepest = &app;
    std::string called = "pathmine";
    while (!deepest->get_subcommands().empty()) {
        deepest = deepest->get_subcommands().front();
        called += " " + deepest->get_name();
    }
    const std::vector<std::string> leftovers = app.remaining(true);
    if (leftovers.empty()) return;
    std::vector<std::string> known;
    for (const CLI::Option* option : deepest->get_options()) known.push_back(option->get_name());
    for (const CLI::App* next : deepest->get_subcommands({})) known.push_back(next->get_name());
    const std::string meant = nearest_word(leftovers.front(), known);
    throw InputError("\"{}\" is not known here.{} See {} --help.", leftovers.front(),
                     meant.empty() ? "" : " Did you mean " + meant + "?", called);
}

}  // namespace

Request parse_arguments(std::span<char*> arguments, const Settings& common) {
    CLI::App app("Finds patterns in patients' pathways through health databases.", "pathmine");
    app.set_version_flag("--version", fmt::format("pathmine {}", version()));
    app.allow_extras()->require_subcommand(0, 1);
    app.add_subcommand("simulate", "Write example input with a known truth");
    std::ranges::sort(commands(), {}, &Command::name);
    std::vector<const CLI::App*> parsers;
    for (const Command& command : commands()) {
        CLI::App* parser = add_subcommand(app, command);
        for (const Setting& setting : command.settings.all()) add_option(*parser, setting, "Options");
        for (const Setting& setting : common.all()) add_option(*parser, setting, "Options of every command");
        parsers.push_back(parser);
    }

    try {
        app.parse(static_cast<int>(arguments.size()), arguments.data());
    } catch (const CLI::CallForHelp&) {
        return {.text = app.help()};
    } catch (const CLI::CallForVersion& version) {
        return {.text = std::string(version.what()) + "\n"};
    } catch (const CLI::ParseError& error) {
        refuse_leftovers(app);
        throw InputError("{}. Add --help to see the command's options.", error.what());
    }
    refuse_leftovers(app);
    for (std::size_t i = 0; i < parsers.size(); ++i) {
        if (parsers[i]->parsed()) return {.command = &commands()[i], .text = {}};
    }
    throw InputError("name a command.\n\n{}", trim(app.help()));
}

}  // namespace pathmine
