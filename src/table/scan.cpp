#include "table/scan.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "table/scan.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

bool mark_stops_kernel(const std::int8_t* text, std::int8_t separator, std::uint64_t* stops, std::size_t blocks) {
    const hn::CappedTag<std::int8_t, scan_block> tag;
    auto padding = hn::FirstN(tag, 0);
    for (std::size_t block = 0; block < blocks; ++block) {
        std::uint64_t word = 0;
        for (std::size_t lane = 0; lane < scan_block; lane += hn::Lanes(tag)) {
            const auto bytes = hn::LoadU(tag, text + block * scan_block + lane);
            const auto line_end = hn::Or(hn::Eq(bytes, hn::Set(tag, '\n')), hn::Eq(bytes, hn::Set(tag, '\r')));
            const auto mark = hn::Or(hn::Eq(bytes, hn::Set(tag, separator)), hn::Eq(bytes, hn::Set(tag, '"')));
            const auto stop = hn::Or(line_end, mark);
            padding = hn::Or(padding, hn::AndNot(stop, hn::Lt(bytes, hn::Set(tag, ' ' + 1))));
            std::uint64_t bits = 0;
            hn::StoreMaskBits(tag, stop, reinterpret_cast<std::uint8_t*>(&bits));
            word |= bits << lane;
        }
        stops[block] = word;
    }
    return !hn::AllFalse(tag, padding);
}

bool is_ascii_kernel(const std::int8_t* text, std::size_t size) {
    const hn::ScalableTag<std::int8_t> tag;
    auto any = hn::Zero(tag);
    std::size_t at = 0;
    for (; at + hn::Lanes(tag) <= size; at += hn::Lanes(tag)) any = hn::Or(any, hn::LoadU(tag, text + at));
    for (; at < size; ++at) any = hn::Or(any, hn::Set(tag, text[at]));
    return hn::AllFalse(tag, hn::Lt(any, hn::Zero(tag)));
}

}  // namespace pathmine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine {

HWY_EXPORT(mark_stops_kernel);
HWY_EXPORT(is_ascii_kernel);

bool mark_stops(const char* text, char separator, std::span<std::uint64_t> stops) {
    return HWY_DYNAMIC_DISPATCH(mark_stops_kernel)(reinterpret_cast<const std::int8_t*>(text),
                                                   static_cast<std::int8_t>(separator), stops.data(), stops.size());
}

bool is_ascii(std::string_view text) {
    return HWY_DYNAMIC_DISPATCH(is_ascii_kernel)(reinterpret_cast<const std::int8_t*>(text.data()), text.size());
}

}  // namespace pathmine
#endif
