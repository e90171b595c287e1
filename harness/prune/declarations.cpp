#include "prune/declarations.hpp"

#include <algorithm>
#include <span>

namespace warpwise::prune {
namespace {

using Token = std::string_view;
using Tokens = std::span<const Token>;

bool is_one_of(Token token, std::initializer_list<Token> words) {
  return std::ranges::find(words, token) != words.end();
}

// These come before a parenthesis or after a name, and name nothing themselves.
bool is_specifier(Token token) {
  return is_one_of(token, {"__attribute__", "__asm__", "__asm", "asm", "alignas", "decltype",
                           "__typeof__", "noexcept", "throw", "final", "requires"});
}

class Reader {
 public:
  explicit Reader(std::string_view text) : text_(text) {}

  // Empty at the end of the text.
  Token next() {
    for (; at_ < text_.size() && (text_[at_] <= ' ' || text_[at_] == '#'); ++at_) {
      if (text_[at_] != '#') continue;
      const std::string_view line = text_.substr(at_);
      has_pragma = has_pragma ||
                   (line.starts_with("#pragma") && !line.starts_with("#pragma GCC diagnostic") &&
                    !line.starts_with("#pragma GCC visibility"));
      at_ = std::min(text_.find('\n', at_), text_.size() - 1);
    }
    const std::size_t start = at_;
    if (at_ < text_.size()) at_ = end_of_token();
    return text_.substr(start, at_ - start);
  }
  [[nodiscard]] Token peek() const { return Reader(*this).next(); }
  [[nodiscard]] std::size_t at() const { return at_; }

  bool has_pragma = false;  // in what has been read, other than those that switch a setting

 private:
  [[nodiscard]] std::size_t end_of_token() const {
    const char first = text_[at_];
    std::size_t end = at_ + 1;
    if (is_name_part(first)) {
      const bool is_number = first <= '9';
      while (end < text_.size() && (is_name_part(text_[end]) || (is_number && text_[end] == '\'')))
        ++end;
      // A raw string may hold anything, so the rest of the text is taken as one token.
      return text_[end - 1] == 'R' && text_.substr(end).starts_with('"') ? text_.size() : end;
    }
    if (first == '"' || first == '\'') {
      while (end < text_.size() && text_[end] != first) end += text_[end] == '\\' ? 2 : 1;
      return std::min(end + 1, text_.size());
    }
    const char second = end < text_.size() ? text_[end] : ' ';
    const bool is_pair = second == '='
                             ? first == '=' || first == '!' || first == '<' || first == '>'
                         : first == '-' ? second == '>'
                                        : second == first && (first == ':' || first == '<');
    return is_pair ? end + 1 : end;
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

int nesting_of(Token token) {
  const char c = token[0];
  return int{c == '(' || c == '[' || c == '{'} - int{c == ')' || c == ']' || c == '}'};
}

// Nothing is left if the brackets do not match, as after `template <bool = 1 < 2>`.
Tokens after_template_parameters(Tokens head) {
  while (head.size() > 1 && head[0] == "template" && head[1] == "<") {
    std::size_t end = 2;
    for (int angles = 1, depth = 0; end < head.size() && angles > 0; ++end) {
      depth += nesting_of(head[end]);
      if (depth == 0) angles += int{head[end] == "<"} - int{head[end] == ">"};
    }
    head = head.subspan(end);
  }
  return head;
}

// What a declaration says before its body or its semicolon.
struct Head {
  explicit Head(Tokens all) {
    if (!all.empty() && all[0] == "__extension__") all = all.subspan(1);
    const Tokens head = after_template_parameters(all);
    is_template = head.size() < all.size();
    int depth = 0;
    for (std::size_t i = 0; i < head.size(); ++i) {
      const Token token = head[i];
      if (depth == 0 && token == "operator") {
        is_unclear = is_unclear || is_class || (i > 0 && head[i - 1] == "::");
        after_operator = head.subspan(i + 1);
        return;
      }
      if (depth == 0 && (token == "=" || token == ":")) {
        has_value = token == "=";
        return;
      }
      depth += nesting_of(token);
      if (depth == 0) note(token, i + 1 < head.size() ? head[i + 1] : ";");
    }
  }

  void note(Token token, Token next) {
    if (is_one_of(token, {"struct", "class", "union", "enum"})) {
      is_class = true;
      is_unclear = is_unclear || token == "enum";
      others.clear();
    } else if (!is_name_part(token[0])) {
      is_unclear = is_unclear || (token == ")" && next == "(");  // as in `int (isnan)(double)`
      is_specialisation = is_specialisation || (token == ">" && next == "(");
    } else if (is_specifier(token)) {
      return;
    } else if (next == "(" && (!is_class || others.empty())) {
      functions.push_back(token);
    } else if (is_one_of(next, {"<", "=", ":", ";"}) || (is_class && is_specifier(next))) {
      if (!is_class || others.empty()) others.push_back(token);
    }
    is_unclear = is_unclear || is_one_of(token, {"template", "try"});
    does_nothing = does_nothing || is_one_of(token, {"using", "constexpr", "typedef"});
    is_typedef = is_typedef || token == "typedef";
    has_comma = has_comma || token == ",";
  }

  bool is_template = false;
  bool is_class = false;
  bool is_specialisation = false;  // of a function
  bool is_typedef = false;
  bool has_comma = false;
  bool has_value = false;
  bool does_nothing = false;  // when the program starts, as a variable's constructor might
  bool is_unclear = false;
  std::vector<Token> functions;  // each word that may be the name, if it is a function
  std::vector<Token> others;     // the same, if it is not
  Tokens after_operator;
};

// An operator is used without its name. But the types of its parameters must be named somewhere.
std::vector<Token> parameter_types(Tokens after_operator, const std::unordered_set<Token>& types) {
  std::vector<Token> found;
  int depth = 0;
  for (const Token token : after_operator) {
    depth += nesting_of(token);
    if (depth == 0 && token == ")") break;
    if (depth == 1 && types.contains(token)) found.push_back(token);
  }
  return found;
}

std::vector<Token> names_of(Head head, std::unordered_set<Token>& classes) {
  if (head.is_unclear) return {};
  if (head.is_typedef && (head.is_class || head.has_comma || !head.functions.empty())) return {};
  if (!head.after_operator.empty()) return parameter_types(head.after_operator, classes);
  if (!head.functions.empty() && !head.is_class && !head.has_value && !head.is_specialisation)
    return std::move(head.functions);
  if (!head.is_template && !head.is_class && !head.does_nothing) return {};
  if (head.is_class && !head.others.empty()) classes.insert(head.others.front());
  head.others.insert(head.others.end(), head.functions.begin(), head.functions.end());
  return std::move(head.others);
}

bool opens_scope(Tokens head) {
  return (!head.empty() && head[0] == "namespace") ||
         (head.size() > 1 && head[0] == "inline" && head[1] == "namespace") ||
         (head.size() == 2 && head[0] == "extern" && head[1].starts_with('"'));
}

// Fills `head`, and returns the token that ends it. The braces of a requires-expression do not.
Token read_head(Reader& reader, std::vector<Token>& head) {
  head.clear();
  int depth = 0;
  int constraints = 0;  // the first `requires` starts a clause, and each later one an expression
  for (Token token = reader.next(); !token.empty(); token = reader.next()) {
    if (depth == 0 && token == "{" && constraints > 1) {
      --constraints;
    } else if (depth == 0 && (token == "{" || token == "}" || token == ";")) {
      return token;
    }
    constraints += int{depth == 0 && token == "requires"};
    depth += nesting_of(token);
    head.push_back(token);
  }
  return {};
}

// Reads on from a declaration's first brace to its end. False if it may have read more than one.
bool read_body(Reader& reader, const Head& head) {
  bool is_one = true;
  for (int depth = 1; depth >= 0;) {
    const Token token = reader.next();
    if (token.empty()) return false;
    depth += nesting_of(token);
    if (depth == 0 && token == ";") return is_one;
    if (depth != 0 || head.has_value) continue;
    if (head.is_class) {
      is_one = is_one && (token == "}" || token == ")" || is_specifier(token));
    } else if (token == "}" && !is_one_of(reader.peek(), {",", "{", ".", ";", "catch"})) {
      return true;  // a constructor may have braces before those of its body
    }
  }
  return false;
}

}  // namespace

void Splitter::split(std::string_view text, std::vector<Declaration>& found) {
  Reader reader(text);
  std::vector<Token> tokens;
  while (reader.at() < text.size()) {
    const std::size_t start = reader.at();
    reader.has_pragma = false;
    const Token last = read_head(reader, tokens);
    Head head(tokens);
    const bool is_one =
        last == ";" || (last == "{" && !opens_scope(tokens) && read_body(reader, head));
    found.push_back({text.substr(start, reader.at() - start)});
    // A pragma may be about the declaration that follows it, and must not pass to the next.
    if (is_one && !reader.has_pragma) found.back().names = names_of(std::move(head), classes_);
  }
}

}  // namespace warpwise::prune
