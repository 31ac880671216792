#include "pathmine/analysis/simulate_claims.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <system_error>

#include "pathmine/core/checked.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/output/run_folder.hpp"

namespace pathmine {
namespace {

constexpr std::string_view study_file = R"toml(title = "Care in the first year of schizophrenia, and relapse"

[records.people]
files = ["people.csv"]
id = "patient"
birth = "born"
death = "died"
observed = ["enrolled", "left"]

[records.diagnoses]
files = ["diagnoses.csv"]
id = "patient"
date = "date"
code = ["icd10", "icd10_other"]

[records.drugs]
files = ["drugs-*.csv*"]
id = "patient"
date = "dispensed"
date_format = "%d/%m/%Y"
code = { column = "product", file = "products.csv", key = "product", value = "atc" }
days = { column = "product", file = "products.csv", key = "product", value = "ddd_per_pack", times = "packs" }

[records.visits]
files = ["visits.csv"]
id = "patient"
date = "date"
code = "service"

[records.admissions]
files = ["admissions.csv"]
id = "patient"
date = "admitted"
end = "discharged"
code = "dx1:dx2"

[cohort]
people = "people"
index = { records = "diagnoses", codes = ["F20*"], from = 2015-01-01, to = 2018-12-31 }
washout_days = 730
age = [18, 40]
end = 2021-12-31

[sequences]
period_days = 7
periods = 52
combine = "count"
incomplete = "exclude"

[[sequences.channels]]
name = "antipsychotic"
records = "drugs"
codes = ["N05A*"]
carry_over = true

[[sequences.channels]]
name = "psychiatric"
records = "visits"
codes = ["psychiatric"]
days = { column = "provider", values = { psychiatrist = 28, nurse = 14 } }
default_days = 14

[[sequences.channels]]
name = "psychosocial"
records = "visits"
codes = ["psychosocial"]
days = 14

[[covariates]]
name = "co_treatments"
records = "drugs"
codes = ["!N05A*"]
code_length = 4
before_days = 365

[[covariates]]
name = "comorbidity"
records = "diagnoses"
weights = { file = "comorbidity.csv" }
before_days = 730

[cluster]
metric = "lcs"
method = "ward"
k = 3

[profiles]
terms = ["sex", "age", "co_treatments", "comorbidity"]

[survival]
outcome = [
    { records = "admissions", codes = ["F20*"], where = { type = "emergency" } },
    { records = "admissions", where = { ward = "psychiatric" } },
]
terms = ["cluster", "median(entropy)", "median(turbulence)", "sex", "age", "comorbidity"]
reference = ["sex=F", "median(entropy)=low", "median(turbulence)=low"]
)toml";

/// Compressed if its name says so.
class Output {
public:
    explicit Output(const std::filesystem::path& path)
        : path_(path), file_(gzopen(path.c_str(), path.extension() == ".gz" ? "wb1" : "wT"), gzclose) {
        check(file_ != nullptr);
    }
    Output& write(std::string_view text) {
        check(gzfwrite(text.data(), 1, text.size(), file_.get()) == text.size());
        return *this;
    }
    void close() { check(gzclose(file_.release()) == Z_OK); }

private:
    void check(bool done) const {
        if (!done) throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
    }

    std::filesystem::path path_;
    std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

}  // namespace

void declare(Settings& settings, SimulateClaimsSettings& simulate) {
    settings.add("n", simulate.n, "People in the region", {1, 1e9});
    settings.add("prevalence", simulate.claims.prevalence, "Share of them with schizophrenia", {0, 1});
    settings.add("effect", simulate.claims.effect, "Multiplies the planted log hazard ratios; 0 plants none", {-3, 3});
    settings.add("uncompressed", simulate.uncompressed, "Write the drugs as plain text, not gzip");
}

Results run_simulate_claims(const SimulateClaimsSettings& settings, Context& context) {
    constexpr std::uint64_t batch = 4096;
    Executor& executor = context.executor;
    ClaimsOptions options = settings.claims;
    options.seed = context.run.seed;
    if (context.run.dry_run) return dry_run_results({2e-5 * static_cast<double>(settings.n), 64U << 20U}, context);

    const Phase phase = executor.phase("simulate");
    std::vector<Output> outputs;
    executor.on_coordinator([&] {
        Output(context.folder->file("study.toml")).write(study_file).close();
        Output(context.folder->file("products.csv")).write(claims_products()).close();
        Output(context.folder->file("comorbidity.csv")).write(claims_weights()).close();
        Output(context.folder->file("truth_hazard_ratios.csv")).write(claims_hazard_ratios(options)).close();
        for (const auto& [name, header] : claims_files) {
            const bool compressed = name.starts_with("drugs") && !settings.uncompressed;
            outputs.emplace_back(context.folder->file(std::string(name) + (compressed ? ".gz" : ""))).write(header);
        }
    });
    executor.stream(
        {"Simulating", divide_up(settings.n, batch)},
        [&](std::size_t task) {
            return simulate_claims(task * batch, std::min(batch, settings.n - task * batch), options);
        },
        [&](std::size_t, const std::vector<std::string>& texts) {
            for (std::size_t file = 0; file < texts.size(); ++file) outputs[file].write(texts[file]);
        });
    executor.on_coordinator([&] { std::ranges::for_each(outputs, &Output::close); });
    return {.title = "Simulated claims",
            .summary = {fmt::format("The records of {} people are written, with what was planted in truth*.csv.",
                                    format_count(settings.n)),
                        fmt::format("Next: pathmine run {} --out results", (context.run.out / "study.toml").string())}};
}

}  // namespace pathmine
