#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace pathmine {

/// One setting: a flag (`--min-count`) on the command line, and a key (`min_count`) in a study file.
struct Setting {
    enum class Kind : std::uint8_t { value, toggle, input };

    std::string name;  ///< With hyphens.
    std::string help;
    Kind kind = Kind::value;
    /// Takes the user's text; called once for each input file. Throws an InputError that says what is expected.
    std::function<void(const std::string&)> set = {};
    std::function<std::string()> get = {};  ///< Empty if unset.
    bool is_path = false;                   ///< A study file's paths are relative to the file.
    std::string implied = {};               ///< If set, the flag may stand alone and then means this.
};

struct Limits {
    double least = -std::numeric_limits<double>::infinity();
    double most = std::numeric_limits<double>::infinity();
};

/// Binds names and help texts to variables, whose present values are the defaults.
class Settings {
public:
    void add(Setting setting) { settings_.push_back(std::move(setting)); }
    void add(std::string name, bool& value, std::string help);
    void add(std::string name, std::string& value, std::string help);
    void add(std::string name, std::filesystem::path& value, std::string help);
    void add(std::string name, std::uint64_t& value, std::string help, Limits limits = {});
    void add(std::string name, double& value, std::string help, Limits limits = {});
    void add(std::string name, std::optional<std::uint64_t>& value, std::string help, Limits limits = {});
    void add(std::string name, std::optional<double>& value, std::string help, Limits limits = {});
    /// The files that follow the command's name.
    void add_inputs(std::vector<std::filesystem::path>& files, std::string help);

    /// An enumeration whose values, from 0, have these names.
    template <class Enum>
    void add_choice(std::string name, Enum& value, std::vector<std::string> names, std::string help) {
        add_index(std::move(name), std::move(names), std::move(help),
                  {[&value](std::size_t index) { value = static_cast<Enum>(index); },
                   [&value] { return static_cast<std::size_t>(value); }});
    }

    /// The setting that was added last.
    [[nodiscard]] Setting& last() { return settings_.back(); }
    [[nodiscard]] const std::vector<Setting>& all() const { return settings_; }

private:
    struct Index {
        std::function<void(std::size_t)> set;
        std::function<std::size_t()> get;
    };
    void add_index(std::string name, std::vector<std::string> names, std::string help, const Index& index);

    std::vector<Setting> settings_;
};

/// A number such as "3", or a range such as "2:10".
struct CountRange {
    std::uint64_t least = 1;
    std::uint64_t most = 1;
};
void add_range(Settings& settings, std::string name, CountRange& range, std::string help, Limits limits);

/// For settings with a syntax of their own. @throws InputError
[[nodiscard]] double parse_real(const std::string& text, Limits limits = {});
[[nodiscard]] std::uint64_t parse_count(const std::string& text, Limits limits = {});
/// "2G", "512M", "1.5GB", in powers of 1,024 as in Slurm.
[[nodiscard]] std::uint64_t parse_bytes(const std::string& text);

}  // namespace pathmine
