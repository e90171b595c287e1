#include <fmt/format.h>

#include "bench/bench.hpp"
#include "report/shape.hpp"

namespace warpwise::bench {

std::string ladder_chart(const Json& gpu) {
  constexpr int kLeft = 230;
  constexpr int kTop = 64;
  constexpr int kRow = 32;
  constexpr double kPixelsAPercent = 4;
  const Shape shape = {4096, 4096, 4096};

  std::string bars;
  int y = kTop;
  for (const Json& chapter : gpu["chapters"]) {
    const Json& speed = chapter["solution"]["first"]["speed"];
    for (const Json& timing : speed.is_null() ? Json::array() : speed["shapes"]) {
      if (timing["shape"].get<Shape>() != shape) continue;
      const double percent = 100 * timing["cublas_ms"].get<double>() / timing["ms"].get<double>();
      bars += fmt::format(
          "<text x=\"20\" y=\"{0}\">{1}. {2}</text>\n"
          "<rect x=\"{3}\" y=\"{4}\" width=\"{5:.0f}\" height=\"22\" fill=\"#4c8bd6\"/>\n"
          "<text x=\"{6:.0f}\" y=\"{0}\">{7:.1f}%</text>\n",
          y + 16, chapter["chapter"].dump(), chapter["title"].get<std::string>(), kLeft, y,
          percent * kPixelsAPercent, kLeft + percent * kPixelsAPercent + 6, percent);
      y += kRow;
    }
  }
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 740 {0}\" width=\"740\" "
      "font-family=\"sans-serif\" font-size=\"14\" fill=\"#22272e\">\n"
      "<rect width=\"740\" height=\"{0}\" rx=\"8\" fill=\"#fbfbf9\"/>\n"
      "<text x=\"20\" y=\"28\" font-weight=\"bold\">Each solution's speed at {1}, on an "
      "{2}</text>\n"
      "{3}<path d=\"M{4} {5}V{6}\" stroke=\"#c22b2b\" stroke-dasharray=\"5 3\"/>\n"
      "<text x=\"{4}\" y=\"{7}\" text-anchor=\"middle\" fill=\"#c22b2b\">cuBLAS</text>\n</svg>\n",
      y + 10, to_string(shape), gpu["device"].get<std::string>(), bars,
      kLeft + 100 * kPixelsAPercent, kTop - 6, y, kTop - 12);
}

}  // namespace warpwise::bench
