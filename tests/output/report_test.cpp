#include "pathmine/output/report.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <set>

#include "output/axis.hpp"
#include "output/markup.hpp"
#include "output/palette.hpp"
#include "pathmine/core/random.hpp"

namespace pathmine::output {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::size_t count(const std::string& text, const std::string& part) {
    std::size_t found = 0;
    for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
    return found;
}

Column column(const char* name, decltype(Column::values) values) {
    return {name, Role::other, std::move(values)};
}

// Each column serves as the chart's field of the same name.
std::string draw(Mark mark, std::vector<Column> columns, Chart chart = {}) {
    chart.mark = mark;
    for (const Column& given : columns) {
        for (const auto& [name, field] : {std::pair{"x", &chart.x},
                                          {"y", &chart.y},
                                          {"colour", &chart.colour},
                                          {"panel", &chart.panel},
                                          {"group", &chart.group},
                                          {"lower", &chart.lower},
                                          {"upper", &chart.upper},
                                          {"size", &chart.size},
                                          {"label", &chart.label}}) {
            if (given.name == name) *field = name;
        }
    }
    const Table links{"links", {column("from", Integers{1, 1}), column("to", Integers{2, 9})}};
    return render_chart(chart, {.title = "", .tables = {{"", std::move(columns)}, links}});
}

Texts ticks(Axis axis, double low, double high) {
    axis.include(low);
    axis.include(high);
    axis.settle(5);
    Texts labels;
    for (const Tick& tick : axis.ticks) labels.push_back(tick.label);
    return labels;
}

TEST(Markup, AnyBytesBecomeValidText) {
    EXPECT_EQ(escape("<a href='x'>&\""), "&#60;a href=&#39;x&#39;&#62;&#38;&#34;");
    EXPECT_EQ(escape("é病😀"), "é病😀");
    EXPECT_EQ(escape("\x01\n\x7F"), "␁␊␡");
    EXPECT_EQ(escape("\xE9<\xED\xA0\x80\xC3"), "�&#60;����");
}

TEST(Markup, WrapsAtBreaksAndNeverInsideACharacter) {
    EXPECT_THAT(wrap("aaaa bbb+cccc", 40, 10), ElementsAre("aaaa", "bbb+", "cccc"));
    EXPECT_THAT(wrap("病病病", 1, 10), ElementsAre("病", "病", "病"));
}

TEST(Axis, ChoosesRoundTicks) {
    EXPECT_THAT(ticks({}, 0.03, 0.48), ElementsAre("0.0", "0.1", "0.2", "0.3", "0.4", "0.5"));
    EXPECT_THAT(ticks({}, 2, 4), ElementsAre("2", "3", "4"));
    EXPECT_THAT(ticks({}, 2014, 2015), ElementsAre("2014", "2015"));
    EXPECT_THAT(ticks({.percent = true}, 0, 1 + 1e-12), ElementsAre("0%", "20%", "40%", "60%", "80%", "100%"));
    EXPECT_THAT(ticks({.log = true}, 0.2, 6), ElementsAre("0.2", "0.5", "1", "2", "5"));
}

TEST(Palette, GivesEveryStateItsOwnColourAndKeepsGreysApart) {
    Texts states{"dead", "missing", "unobserved"};
    while (states.size() < 1000) states.push_back(std::to_string(states.size()));
    const std::vector<Rgb> colours = level_colours(states);
    EXPECT_EQ(std::set(colours.begin(), colours.end()).size(), states.size());
    for (std::size_t i = 0; i < states.size(); ++i) EXPECT_EQ(colours[i] % 0x010101 == 0, i < 3);
    EXPECT_EQ(colours[3], accent);
}

TEST(Chart, ALevelKeepsItsColourWhereOthersAreAbsent) {
    const std::string svg =
        draw(Mark::bar, {column("x", Texts{"t"}), column("y", Reals{1}), column("colour", Texts{"B"})},
             {.name = "", .title = "", .levels = {"A", "B"}});
    EXPECT_THAT(svg, AllOf(HasSubstr("<path fill=\"#e69f00\""), HasSubstr(">B<"), Not(HasSubstr(">A<"))));
}

TEST(Chart, StripesJoinRunsAndFollowTheirSizes) {
    const std::string svg =
        draw(Mark::stripes, {column("x", Texts{"a", "b", "c", "a"}), column("y", Integers{0, 0, 0, 1}),
                             column("size", Reals{3, 3, 3, 1}), column("colour", Texts{"A", "A", "A", "B"})});
    EXPECT_EQ(count(svg, "z"), count(svg, "size") + 2);
    // In half pixels: three quarters and one quarter of 340.
    EXPECT_THAT(svg, AllOf(HasSubstr("v510h"), HasSubstr("v170h")));
}

TEST(Chart, NumberedPanelsAreInNumericOrder) {
    const std::string svg =
        draw(Mark::point, {column("x", Reals{0, 1}), column("y", Reals{0, 1}), column("panel", Integers{100, 99})});
    EXPECT_LT(svg.find(">99<"), svg.find(">100<"));
    EXPECT_THAT(svg, HasSubstr(">100<"));
}

TEST(Chart, DendrogramLeavesFollowTheTree) {
    const std::string svg = draw(
        Mark::dendrogram, {column("lower", Integers{-1, -1, -1, 0, 3}), column("upper", Integers{-1, -1, -1, 2, 1}),
                           column("y", Reals{0, 0, 0, 1, 2}), column("label", Texts{"A", "B", "C", "", ""})});
    EXPECT_THAT(svg, testing::ContainsRegex(">A<.*>C<.*>B<"));
}

TEST(Chart, ARareMoveIsNotShownAsNone) {
    const std::string svg = draw(Mark::heat, {column("x", Texts{"a", "b", "c"}), column("y", Texts(3, "a")),
                                              column("colour", Reals{0.75, 1e-5, 0})});
    EXPECT_THAT(svg, AllOf(HasSubstr(">0.750<"), HasSubstr(">&#60;0.001<"), HasSubstr(">0<")));
}

TEST(Chart, DiagramsStateTheirFigures) {
    EXPECT_THAT(draw(Mark::flow, {column("label", Texts{"All", "Adults"}), column("y", Integers{5000, 1200})}),
                AllOf(HasSubstr("n = 1,200"), HasSubstr("Excluded: 3,800")));
    EXPECT_THAT(draw(Mark::interval, {column("y", Texts{"sex"}), column("x", Reals{1.234}), column("lower", Reals{0.9}),
                                      column("upper", Reals{12.34})}),
                HasSubstr("1.23 (0.90 to 12.3)"));
    const std::string graph = draw(Mark::graph,
                                   {column("x", Reals{0, 1}), column("y", Reals{0, 1}), column("group", Integers{1, 2}),
                                    column("label", Texts{"p\nq", "r"})},
                                   {.name = "", .title = "", .links = "links"});
    EXPECT_THAT(graph, HasSubstr("<title>p\nq</title>"));
    EXPECT_EQ(count(graph, "<path"), 1U);
}

TEST(Chart, SizeFollowsThePixelsNotTheRows) {
    RandomStream random(1, 0, 0);
    Reals x(200'000);
    Reals y(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
        x[i] = double(i);
        y[i] = double(random.bits() % 1000);
    }
    for (const Mark mark : {Mark::line, Mark::step, Mark::bar}) {
        EXPECT_LT(draw(mark, {column("x", x), column("y", y)}).size(), 80'000U);
    }
    EXPECT_LT(draw(Mark::point, {column("x", x), column("y", y)}).size(), 1'600'000U);
}

TEST(Chart, AwkwardValuesNeverBreakAMark) {
    const std::array awkward{0.0, -0.0, 1.0, -1.0, 0.3, 1e-300, 1e300, 1e17, HUGE_VAL, -HUGE_VAL, double(NAN), 5.0};
    const Texts words{"", "<script>", std::string(400, 'W'), "dead", "\x01\xFF"};
    for (std::uint64_t seed = 0; seed < 3000; ++seed) {
        RandomStream random(seed, 0, 0);
        const auto mark = static_cast<Mark>(seed % 10);
        const std::size_t rows = random.bits() % 6;
        const auto make = [&](const char* name, bool text) {
            Reals numbers(rows);
            Texts texts(rows);
            for (double& value : numbers) value = awkward.at(random.bits() % awkward.size());
            for (std::string& value : texts) value = words[random.bits() % words.size()];
            return text ? column(name, texts) : column(name, numbers);
        };
        const bool leaves = mark == Mark::dendrogram;
        const std::string svg =
            draw(mark,
                 {make("x", seed % 3 == 0 && mark != Mark::interval), make("y", false), make("colour", seed % 7 < 3),
                  make("panel", true), make("size", false), make("label", true), make("upper", false),
                  leaves ? column("lower", Integers(rows, -1)) : make("lower", false)},
                 {.name = "", .title = words[1], .x_title = words[1], .log_x = seed % 11 < 4, .rule_y = 1});
        for (const char* flaw : {"nan", "inf", "<script", "\x01", "\xFF", "height=\"-", "width=\"-"}) {
            ASSERT_EQ(count(svg, flaw), count(svg, fmt::format(">{}<", flaw)) + count(svg, fmt::format(">-{}<", flaw)))
                << flaw << " with seed " << seed;
        }
    }
}

TEST(Report, RoundsNumbersAndSaysWhereTheRestIs) {
    const Table table{"cox", {column("hr", Reals{1.23456, 0.00001, 2, 3}), column("p", Reals{1e-9, 0.04449, NAN, 1})}};
    const Results results{.title = "", .tables = {table}, .sections = {{"", {TableView{"cox", "", "", {}, 3}}}}};
    EXPECT_THAT(render_report({&results, 1}, {}),
                AllOf(HasSubstr(">1.23<"), HasSubstr(">1e-05<"), HasSubstr(">&#60;0.001<"), HasSubstr(">0.044<"),
                      HasSubstr("first 3 of 4 rows; all are in cox.csv")));
}

TEST(Report, UsersTextStaysText) {
    const std::string bad = "<img>";
    const Results results{bad,
                          {bad},
                          {bad},
                          {{bad, {column("<img>", Texts{bad, bad})}}},
                          {{bad, {Paragraph{bad}, TableView{bad, bad, bad, {}, 1}}}},
                          bad};
    const std::string page = render_report({&results, 1}, {.command = bad, .settings = {{bad, bad}}, .inputs = {bad}});
    EXPECT_THAT(page, AllOf(Not(HasSubstr(bad)), HasSubstr("&#60;img&#62;"), Not(HasSubstr("<script"))));
}

}  // namespace
}  // namespace pathmine::output
