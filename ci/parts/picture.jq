# Draws terminal output, with its colours, as SVG. Each run of text is given its
# place and length, so the columns line up in any font.
def cell: 8;
def row: 18;
def margin: 16;
def looks: {
  "1": "font-weight=\"bold\" fill=\"#ffffff\"", "2": "fill=\"#8b949e\"", "31": "fill=\"#ff7b72\"",
  "32": "fill=\"#3fb950\"", "33": "fill=\"#d29922\"", "35": "fill=\"#bc8cff\"",
  "36": "fill=\"#39c5cf\"", "94": "fill=\"#79c0ff\""
};

def runs:
  reduce (split("\u001b[") | .[0] |= "0m" + (. // "") | .[] | capture("^(?<code>[0-9]+)m(?<text>.*)")) as $part
    ({width: 0, runs: []};
     .width as $start
     | .runs += [$part.text | match("[!-~]+( [!-~]+)*|[^ -~]+"; "g") | {code: $part.code, text: .string}
                 + {column: ($start + .offset)}]
     | .width += ($part.text | length));

rtrimstr("\n") | split("\n") | map(runs)
| "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"\((map(.width) | max) * cell + 2 * margin)\" height=\"\(length * row + 2 * margin)\" font-family=\"monospace\" font-size=\"13.3\" fill=\"#e6edf3\">",
  "<rect width=\"100%\" height=\"100%\" rx=\"6\" fill=\"#0d1117\"/>",
  (to_entries[] | (.key * row + margin + 13) as $y | .value.runs[]
   | "<text x=\"\(.column * cell + margin)\" y=\"\($y)\" textLength=\"\((.text | length) * cell)\" \(looks[.code] // "")>\(.text | @html)</text>"),
  "</svg>"
