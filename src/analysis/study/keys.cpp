#include "analysis/study/keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {

struct Keys::Node {
    enum class Kind : std::uint8_t { absent, text, number, flag, list, table };
    struct File {
        std::filesystem::path path;
        std::filesystem::path folder;
    };

    std::shared_ptr<const File> file;
    std::string path;
    std::uint32_t line = 0;
    Kind kind = Kind::absent;
    std::string text = {};  ///< For an absent key: a key of its table that may be a misspelling of it.
    std::vector<std::shared_ptr<Node>> items = {};
    std::map<std::string, std::shared_ptr<Node>, std::less<>> children = {};
    std::vector<std::string> asked = {};
};

namespace {

using Node = Keys::Node;
using Kind = Node::Kind;

std::string path_of(const Node& table, std::string_view name) {
    return table.path.empty() ? std::string(name) : fmt::format("{}.{}", table.path, name);
}

// NOLINTNEXTLINE(misc-no-recursion): toml++ limits the depth.
std::shared_ptr<Node> convert(const toml::node& value, const Node& parent, std::string path) {
    auto node = std::make_shared<Node>(Node{parent.file, std::move(path), value.source().begin.line, Kind::text});
    if (const auto* table = value.as_table()) {
        node->kind = Kind::table;
        for (const auto& [key, child] : *table)
            node->children.emplace(key.str(), convert(child, *node, path_of(*node, key.str())));
    } else if (const auto* array = value.as_array()) {
        node->kind = Kind::list;
        for (const toml::node& item : *array) node->items.push_back(convert(item, *node, node->path));
    } else if (value.is_number()) {
        node->kind = Kind::number;
        node->text = value.is_integer() ? fmt::to_string(value.as_integer()->get())
                                        : fmt::to_string(value.as_floating_point()->get());
    } else if (const auto* flag = value.as_boolean()) {
        node->kind = Kind::flag;
        node->text = fmt::to_string(flag->get());
    } else if (value.is_date() || value.is_date_time()) {
        const toml::date date = value.is_date() ? value.as_date()->get() : value.as_date_time()->get().date;
        node->text = format_day(day_of(date.year, date.month, date.day));
    } else {
        node->text = value.value_or(std::string("a time of day"));
    }
    return node;
}

std::optional<Day> iso_day(const std::string& text) {
    std::string digits = text;
    std::ranges::replace_if(
        digits, [](char byte) { return byte >= '0' && byte <= '9'; }, '0');
    if (digits != "0000-00-00") return std::nullopt;
    const auto part = [&](std::size_t at) { return static_cast<unsigned>(std::stoul(text.substr(at, 2))); };
    const Day day = day_of(std::stoi(text), part(5), part(8));
    return format_day(day) == text ? std::optional(day) : std::nullopt;
}

bool was_asked(const Node& table, std::string_view name) {
    return std::ranges::find(table.asked, name) != table.asked.end();
}

}  // namespace

std::string suggest(std::string_view word, const std::vector<std::string>& candidates) {
    if (const std::string near = nearest_word(word, candidates); !near.empty())
        return fmt::format(" Did you mean \"{}\"?", near);
    return candidates.empty() ? "" : fmt::format(" Use one of: {}.", fmt::join(candidates, ", "));
}

Keys Keys::parse(const std::string& text, const std::filesystem::path& file) {
    const Node outside{std::make_shared<Node::File>(Node::File{file, file.parent_path()}), ""};
    try {
        return Keys(convert(toml::parse(text), outside, ""));
    } catch (const toml::parse_error& error) {
        throw InputError("{}, line {}, column {}: {}. Write it as TOML in UTF-8, with text in quotes.", file.string(),
                         error.source().begin.line, error.source().begin.column, error.description());
    }
}

Keys Keys::operator[](std::string_view name) const {
    if (*this && !is_table()) fail(fmt::format("a table is expected, as in [section] or {{ {} = ... }}.", name));
    if (!was_asked(*node_, name)) node_->asked.emplace_back(name);
    if (const auto found = node_->children.find(name); found != node_->children.end()) return Keys(found->second);
    std::vector<std::string> strangers = names();
    std::erase_if(strangers, [&](const std::string& other) { return was_asked(*node_, other); });
    return Keys(std::make_shared<Node>(
        Node{node_->file, path_of(*node_, name), node_->line, Kind::absent, nearest_word(name, strangers)}));
}

Keys::operator bool() const {
    return node_->kind != Kind::absent;
}

Keys Keys::required(std::string_view what) const {
    if (*this && (node_->kind != Kind::list || !node_->items.empty())) return *this;
    if (node_->text.empty()) fail(fmt::format("it is missing. Give {}.", what));
    fail(fmt::format(R"(it is missing, though there is "{}". Did you mean "{}"? Give {}.)", node_->text,
                     split(node_->path, '.').back(), what));
}

bool Keys::is_table() const {
    return node_->kind == Kind::table;
}

bool Keys::is_number() const {
    return node_->kind == Kind::number;
}

bool Keys::is_date() const {
    return node_->kind == Kind::text && iso_day(node_->text);
}

std::vector<std::string> Keys::names() const {
    if (*this && !is_table()) fail("a table is expected, as in [section] or { key = ... }.");
    std::vector<std::string> all;
    for (const auto& child : node_->children) all.push_back(child.first);
    return all;
}

std::vector<Keys> Keys::items() const {
    std::vector<Keys> all;
    if (*this && node_->kind != Kind::list) all.push_back(*this);
    for (const auto& item : node_->items) all.push_back(Keys(item));
    return all;
}

std::string Keys::text(std::string_view otherwise) const {
    if (!*this) return std::string(otherwise);
    if (is_table() || node_->kind == Kind::list) fail("a single value is expected, not a list or table.");
    return node_->text;
}

std::vector<std::string> Keys::texts() const {
    std::vector<std::string> all;
    for (const Keys& item : items()) all.push_back(item.text());
    return all;
}

std::string Keys::list(std::string_view otherwise) const {
    return *this ? fmt::format("{}", fmt::join(texts(), ",")) : std::string(otherwise);
}

double Keys::number(double otherwise, Limits limits) const {
    const std::string written = text();
    if (*this) here([&] { otherwise = parse_real(written, limits); });
    return otherwise;
}

Day Keys::whole(Day otherwise, Limits limits) const {
    const double value = number(otherwise, limits);
    if (value != std::floor(value)) fail(fmt::format("{} is not a whole number.", value));
    return static_cast<Day>(value);
}

bool Keys::flag(bool otherwise) const {
    return *this ? choose({"false", "true"}) == 1 : otherwise;
}

Day Keys::date(Day otherwise) const {
    if (!*this) return otherwise;
    if (const auto day = iso_day(text())) return *day;
    fail(fmt::format("\"{}\" is not a date. Write it as 2015-12-31.", text()));
}

std::filesystem::path Keys::path() const {
    return folder() / text();
}

const std::filesystem::path& Keys::folder() const {
    return node_->file->folder;
}

std::size_t Keys::choose(const std::vector<std::string>& choices) const {
    const auto found = std::ranges::find(choices, lower_case(text(choices.front())));
    if (found == choices.end()) fail(fmt::format("\"{}\" is not one of {}.", text(), fmt::join(choices, ", ")));
    return static_cast<std::size_t>(found - choices.begin());
}

void Keys::apply(const Settings& settings) const {
    for (const Setting& setting : settings.all()) {
        std::string name = setting.name;
        std::ranges::replace(name, '-', '_');
        const Keys value = (*this)[name];
        if (!value) continue;
        std::vector<std::string> words;
        if (setting.is_path) {
            for (const Keys& item : value.items()) words.push_back(item.path());
        } else if (value.is_table()) {
            std::vector<std::string> pairs;
            for (const std::string& key : value.names()) pairs.push_back(key + "=" + value[key].text());
            words.push_back(fmt::format("{}", fmt::join(pairs, ",")));
        } else if (value.node_->kind == Kind::flag && !setting.implied.empty()) {
            if (value.flag()) words.push_back(setting.implied);
        } else {
            words.push_back(value.list());
        }
        value.here([&] { std::ranges::for_each(words, setting.set); });
    }
}

// NOLINTNEXTLINE(misc-no-recursion): one level for each name in the path.
Keys Keys::with(std::string_view dotted, const Keys& value) const {
    if (dotted.empty()) return value;
    const std::size_t dot = std::min(dotted.find('.'), dotted.size());
    const std::string name(dotted.substr(0, dot));
    const std::string_view rest = dotted.substr(std::min(dot + 1, dotted.size()));
    auto copy = std::make_shared<Node>(*node_);
    if (node_->kind != Kind::list) {
        if (*this && !is_table()) value.fail(fmt::format("{} is not a table, so it has no \"{}\".", node_->path, name));
        const Keys child = Keys(std::make_shared<Node>(*node_))[name];
        copy->kind = Kind::table;
        copy->children[name] = child.with(rest, value).node_;
        return Keys(copy);
    }
    for (std::size_t i = 0; i < copy->items.size(); ++i) {
        const Keys item(copy->items[i]);
        if (name != std::to_string(i) && !(item.is_table() && item["name"].text() == name)) continue;
        copy->items[i] = item.with(rest, value).node_;
        return Keys(copy);
    }
    value.fail(fmt::format("{} has no item \"{}\". Give an item's name, or its place from 0.", node_->path, name));
}

Keys Keys::without(const std::string& name) const {
    auto copy = std::make_shared<Node>(*node_);
    copy->children.erase(name);
    return Keys(copy);
}

void Keys::refuse_unknown() const {  // NOLINT(misc-no-recursion): toml++ limits the depth.
    for (const auto& [name, child] : node_->children) {
        if (!was_asked(*node_, name)) Keys(child).fail("this key is not known here." + suggest(name, node_->asked));
        Keys(child).refuse_unknown();
    }
    for (const auto& item : node_->items) Keys(item).refuse_unknown();
}

void Keys::fail(std::string_view problem) const {
    throw InputError("{}, line {}{}{}: {}", node_->file->path.string(), node_->line, node_->path.empty() ? "" : ", ",
                     node_->path, problem);
}

void Keys::here(const std::function<void()>& action) const {
    try {
        action();
    } catch (const InputError& error) {
        fail(error.what());
    }
}

}  // namespace pathmine
