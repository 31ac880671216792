#include "pathmine/analysis/distances.hpp"

#include <ios>

#include "pathmine/cluster/pairs.hpp"
#include "pathmine/cluster/tiles.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/hash.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/output/run_folder.hpp"
#include "pathmine/table/sharing.hpp"

namespace pathmine {
namespace {

NumberType number_type(PairFormat format) {
    if (!format.whole) return NumberType::float32;
    if (format.bytes == 1) return NumberType::uint8;
    return format.bytes == 2 ? NumberType::uint16 : NumberType::uint32;
}

/// The part of /distances that is written. A checkpoint holds its place and hash, and a link to the file itself.
class WrittenDistances {
public:
    explicit WrittenDistances(Context& context)
        : context_(context), link_(checkpoint_folder(context.run) / "distances") {}

    void append(std::span<const std::byte> numbers) {
        const Phase writing = context_.executor.phase("write distances");
        context_.folder->append("/distances", numbers);
        written_ += numbers.size();
    }

    void transfer(Archive& archive) {
        std::uint64_t offset = archive.is_reading() ? 0 : context_.folder->keep_array("/distances", link_);
        const auto add_to_hash = [&](std::span<const std::byte> block) { hasher_.add(block); };
        if (!archive.is_reading()) read_blocks(link_, offset + hashed_, written_ - hashed_, add_to_hash);
        FileDigest digest{hashed_ = written_, hasher_.digest()};
        archive(offset, digest);
        if (!archive.is_reading()) return;

        if (!read_blocks(link_, offset, digest.bytes, add_to_hash) || hasher_.digest() != digest.hash) {
            hasher_ = {};
            throw std::runtime_error("the saved distances have changed");
        }
        if (!read_blocks(link_, offset, digest.bytes, [&](std::span<const std::byte> block) { append(block); })) {
            throw std::ios::failure("cannot read " + link_.string());
        }
        hashed_ = written_;
    }

private:
    Context& context_;
    std::filesystem::path link_;
    std::uint64_t written_ = 0;
    std::uint64_t hashed_ = 0;
    Hasher hasher_;
};

}  // namespace

void declare(Settings& settings, DistancesSettings& distances) {
    declare(settings, distances.input);
    declare(settings, distances.measure);
}

Results run_distances(const DistancesSettings& settings, Context& context) {
    Executor& executor = context.executor;
    const Sequences sequences = read_sequences(settings.input, context);
    if (sequences.patients() < 2)
        throw InputError("{} has one patient. Distances need at least two.",
                         settings.input.table.files.front().string());
    const Measure measure = prepare_measure(sequences, settings.measure, context);
    const PairFormat format = pair_format(*measure.distances);
    const std::uint64_t pairs = pair_count(sequences.patients());
    const std::string size =
        fmt::format("{} distances take {} in results.h5.", format_count(pairs), format_bytes(pairs * format.bytes));
    const std::uint64_t bytes = stream_pairs_bytes(*measure.distances, sequences.patients(), executor);
    executor.require_memory(bytes);

    if (context.run.dry_run) {
        const double computed = static_cast<double>(sequences.patients() * sequences.distinct.size()) / 2;
        const double seconds = 1.3 * computed * Tiles(*measure.distances, executor).seconds_per_pair() /
                               static_cast<double>(executor.workers());
        Results results = dry_run_results({seconds + 1e-9 * static_cast<double>(pairs * format.bytes), bytes}, context);
        results.summary.push_back(size);
        return results;
    }

    executor.on_coordinator([&] {
        context.folder->write_texts("/ids", sequences.ids);
        context.folder->create_array("/distances", number_type(format), pairs);
    });
    {
        const Phase phase = executor.phase("distances");
        WrittenDistances written(context);
        stream_pairs(
            *measure.distances, sequences.leaf, executor,
            [&](std::span<const std::byte> numbers) { written.append(numbers); },
            [&](Archive& archive) { written.transfer(archive); });
    }
    Results results = introduce(sequences, "Distances between sequences");
    results.summary.push_back(size);
    add_shared_method(results, measure.sentence);
    results.sections.push_back(
        {"Reading the distances",
         {Paragraph{.text = "In results.h5, /distances holds each pair of input rows once, in "
                            "the order of R's dist and SciPy's pdist, and /ids names the rows."}}});
    return results;
}

}  // namespace pathmine
