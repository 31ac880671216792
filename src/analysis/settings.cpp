#include "pathmine/analysis/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string_view>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

std::string describe(Limits limits) {
    if (std::isinf(limits.least) && std::isinf(limits.most)) return "";
    if (std::isinf(limits.most)) return fmt::format(" of at least {}", limits.least);
    if (std::isinf(limits.least)) return fmt::format(" of at most {}", limits.most);
    return fmt::format(" from {} to {}", limits.least, limits.most);
}

template <class Number>
Number parse(const std::string& text, Limits limits, std::string_view expected) {
    const std::string_view digits = trim(text);
    Number value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    const auto real = static_cast<double>(value);
    if (error != std::errc{} || end != digits.end() || !std::isfinite(real) || real < limits.least ||
        real > limits.most) {
        throw InputError("\"{}\" is not {}{}.", text, expected, describe(limits));
    }
    return value;
}

template <class Number>
std::string show(const Number& value) {
    return fmt::to_string(value);
}

template <class Number>
std::string show(const std::optional<Number>& value) {
    return value ? show(*value) : "";
}

template <class Variable, class Parse>
Setting numeric(std::string name, Variable& value, std::string help, Limits limits, Parse parse_text) {
    return {.name = std::move(name),
            .help = std::move(help),
            .set = [&value, limits, parse_text](const std::string& text) { value = parse_text(text, limits); },
            .get = [&value] { return show(value); }};
}

}  // namespace

double parse_real(const std::string& text, Limits limits) {
    return parse<double>(text, limits, "a number");
}

std::uint64_t parse_count(const std::string& text, Limits limits) {
    return parse<std::uint64_t>(text, limits, "a whole number");
}

std::uint64_t parse_bytes(const std::string& text) {
    const std::string lower = lower_case(text);
    double amount = 0;
    const char* last = lower.data() + lower.size();
    const auto [end, error] = std::from_chars(lower.data(), last, amount);
    const std::string_view unit = trim({end, last});
    const std::size_t power = unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(unit.front());
    if (error != std::errc{} || !(amount >= 0.001 && amount < 1e7) || power == std::string_view::npos ||
        (unit.size() > 1 && unit.substr(1) != "b" && unit.substr(1) != "ib")) {
        throw InputError("\"{}\" is not a size. Give a number and a unit, as in 500M or 2G.", text);
    }
    return static_cast<std::uint64_t>(std::ldexp(amount, 10 * static_cast<int>(power + 1)));
}

void Settings::add(std::string name, bool& value, std::string help) {
    const auto set = [&value](const std::string& text) {
        if (text != "true" && text != "false") throw InputError("\"{}\" is neither true nor false.", text);
        value = text == "true";
    };
    add({std::move(name), std::move(help), Setting::Kind::toggle, set, [&value] { return show(value); }});
}

void Settings::add(std::string name, std::string& value, std::string help) {
    add({.name = std::move(name),
         .help = std::move(help),
         .set = [&value](const std::string& text) { value = text; },
         .get = [&value] { return value; }});
}

void Settings::add(std::string name, std::filesystem::path& value, std::string help) {
    add({.name = std::move(name),
         .help = std::move(help),
         .set = [&value](const std::string& text) { value = text; },
         .get = [&value] { return value.string(); },
         .is_path = true});
}

void Settings::add(std::string name, std::uint64_t& value, std::string help, Limits limits) {
    add(numeric(std::move(name), value, std::move(help), limits, parse_count));
}

void Settings::add(std::string name, double& value, std::string help, Limits limits) {
    add(numeric(std::move(name), value, std::move(help), limits, parse_real));
}

void Settings::add(std::string name, std::optional<std::uint64_t>& value, std::string help, Limits limits) {
    add(numeric(std::move(name), value, std::move(help), limits, parse_count));
}

void Settings::add(std::string name, std::optional<double>& value, std::string help, Limits limits) {
    add(numeric(std::move(name), value, std::move(help), limits, parse_real));
}

void Settings::add_inputs(std::vector<std::filesystem::path>& files, std::string help) {
    const auto get = [&files] {
        const std::vector<std::string> names(files.begin(), files.end());
        return fmt::format("{}", fmt::join(names, ", "));
    };
    add({"input", std::move(help), Setting::Kind::input,
         [&files](const std::string& text) { files.emplace_back(text); }, get, true});
}

void Settings::add_index(std::string name, std::vector<std::string> names, std::string help, const Index& index) {
    std::vector<std::string> offered = names;
    std::erase(offered, "");  // An empty name stands for "not given".
    const std::string list = fmt::format("{}", fmt::join(offered, ", "));
    const auto set = [names, list, index](const std::string& text) {
        const auto found = std::ranges::find(names, lower_case(text));
        if (found == names.end()) throw InputError("\"{}\" is not one of {}.", text, list);
        index.set(found - names.begin());
    };
    add({.name = std::move(name),
         .help = std::move(help) + ": " + list,
         .set = set,
         .get = [names = std::move(names), index] { return names.at(index.get()); }});
}

void add_range(Settings& settings, std::string name, CountRange& range, std::string help, Limits limits) {
    const auto set = [&range, limits](const std::string& text) {
        const std::vector<std::string> ends = split(text, ':');
        range = {parse_count(ends.front(), limits), parse_count(ends.back(), limits)};
        if (ends.size() > 2 || range.least > range.most) {
            throw InputError("\"{}\" is not a range. Write it as LEAST:MOST, as in 2:10.", text);
        }
    };
    const auto get = [&range] {
        return range.least == range.most ? show(range.least) : fmt::format("{}:{}", range.least, range.most);
    };
    settings.add({.name = std::move(name), .help = std::move(help), .set = set, .get = get});
}

}  // namespace pathmine
