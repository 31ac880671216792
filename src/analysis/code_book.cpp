#include "pathmine/analysis/code_book.hpp"

#include <algorithm>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/records/codes.hpp"
#include "pathmine/records/text_index.hpp"

namespace pathmine {
namespace {

Lookup<std::string> read_meanings(const std::filesystem::path& file, Context& context) {
    Lookup<std::string> table;
    if (file.empty()) return table;
    context.inputs.push_back(file);
    TableReader reader(file, {.encoding = context.run.reading.encoding, .separator = {}, .decimal = {}});
    if (reader.header().size() < 2)
        throw InputError("{} needs two columns under a header: the code, then what it stands for.", file.string());
    while (reader.next()) {
        const std::span<const std::string_view> cells = reader.cells();
        if (is_missing(cells[0]) || is_missing(cells[1])) continue;
        if (table.try_emplace(plain_code(cells[0]), cells[1]).first->second != cells[1])
            reader.fail(0, "an earlier line gives this code another meaning. Keep one of the two.");
    }
    return table;
}

std::string first_characters(std::string text, std::uint64_t count) {
    const auto is_beyond = [&](char byte) {
        return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80 && count-- == 0;
    };
    text.erase(std::ranges::find_if(text, is_beyond), text.end());
    return text;
}

void add_labels(CodeBook& book, const Lookup<std::string>& meanings) {
    for (const std::string& name : book.names) {
        const std::string* meaning = look_up(meanings, plain_code(name));
        book.labels.push_back(meaning == nullptr ? name : fmt::format("{} ({})", *meaning, name));
    }
}

}  // namespace

std::vector<std::string> CodeBook::escaped_names() const {
    std::vector<std::string> texts;
    for (const std::string& name : names) {
        std::string& text = texts.emplace_back();
        for (const char letter : name) (text += letter == '+' ? "\\" : "") += letter;
    }
    return texts;
}

void declare(Settings& settings, CodeSettings& codes) {
    settings.add("prefix", codes.prefix, "Roll codes up to their first so many characters, dots left out", {1, 1000});
    settings.add("lookup", codes.lookup, "Table of codes or prefixes (F20*), and the groups to roll them up to");
    settings.add("labels", codes.labels, "Table of codes and their readable labels");
    settings.add("exact-codes", codes.exact, "Keep codes apart that differ only in dots, blanks or case");
}

CodeBook make_code_book(std::span<const std::string> spellings, const CodeSettings& settings, Context& context) {
    const Lookup<std::string> groups = read_meanings(settings.lookup, context);
    CodeBook book;
    TextIndex keys;
    TextIndex variants;
    TextIndex ungrouped;
    std::vector<std::string> names;  // By key, the least of its variants.
    for (const std::string& spelling : spellings) {
        Code& code = book.code_of.emplace_back(no_code);
        if (is_missing(spelling)) continue;
        const std::string* group = groups.empty() ? nullptr : look_up(groups, plain_code(spelling));
        if (group == nullptr && !settings.lookup.empty()) ungrouped.add(plain_code(spelling));
        std::string name = group != nullptr ? *group : spelling;
        if (group == nullptr && settings.prefix)
            name = first_characters(settings.exact ? spelling : plain_code(spelling), *settings.prefix);
        variants.add(name);
        code = keys.add(settings.exact ? name : plain_code(name));
        if (code == names.size()) names.push_back(name);
        if (name < names[code]) names[code] = std::move(name);
    }
    book.names = names;
    std::ranges::sort(book.names);
    for (Code& code : book.code_of) {
        if (code != no_code) code = std::ranges::lower_bound(book.names, names[code]) - book.names.begin();
    }
    if (!settings.labels.empty()) add_labels(book, read_meanings(settings.labels, context));
    if (variants.size() > names.size()) {
        book.notes.push_back(
            fmt::format("{} spellings differ from another only in dots, blanks or case, and count as that code; "
                        "--exact-codes keeps them apart.",
                        format_count(variants.size() - names.size())));
    }
    if (ungrouped.size() > 0)
        book.notes.push_back(
            fmt::format("{} codes are not in the look-up table, and stay ungrouped.", format_count(ungrouped.size())));
    return book;
}

}  // namespace pathmine
