#include <fmt/format.h>

#include <array>

#include "analysis/mapper_subject.hpp"
#include "output/files.hpp"
#include "output/markup.hpp"

namespace pathmine {
namespace {

std::string keys(const Table& table, std::size_t first, std::string_view element) {
    constexpr std::array types = {"long", "double", "string"};
    std::string text;
    for (std::size_t c = first; c < table.columns.size(); ++c) {
        text += fmt::format("<key id=\"{0}{1}\" for=\"{0}\" attr.name=\"{2}\" attr.type=\"{3}\"/>\n", element, c,
                            output::escape(table.columns[c].name), types.at(table.columns[c].values.index()));
    }
    return text;
}

std::string data(const Table& table, std::size_t row, std::size_t first, std::string_view element) {
    std::string text;
    for (std::size_t c = first; c < table.columns.size(); ++c)
        text += fmt::format("<data key=\"{}{}\">{}</data>", element, c, output::escape(table.columns[c].text(row)));
    return text;
}

}  // namespace

void write_graphml(const Table& nodes, const Table& edges, const std::filesystem::path& path) {
    std::string text = fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n"
        "{}{}<graph id=\"mapper\" edgedefault=\"undirected\">\n",
        keys(nodes, 1, "node"), keys(edges, 2, "edge"));
    for (std::size_t row = 0; row < nodes.rows(); ++row)
        text += fmt::format("<node id=\"{}\">{}</node>\n", nodes.columns[0].text(row), data(nodes, row, 1, "node"));
    for (std::size_t row = 0; row < edges.rows(); ++row) {
        text += fmt::format("<edge source=\"{}\" target=\"{}\">{}</edge>\n", edges.columns[0].text(row),
                            edges.columns[1].text(row), data(edges, row, 2, "edge"));
    }
    output::OutputFile file(path);
    file.write(text + "</graph>\n</graphml>\n");
    file.close();
}

}  // namespace pathmine
