# From what measure.html found to a line for each fault. The positional arguments are texts to show.
def fault(is_wrong; what): select(is_wrong) | what;

("a article b code dd details div dl dt footer h1 h2 h3 header i li main nav p section span summary table tbody td th thead time tr ul" | split(" ")) as $tags
| ("aria-hidden aria-label class data-label datetime href id role scope style title" | split(" ")) as $attributes
| fault(.width != $width; "the page is \(.width) pixels wide"),
  fault(.spilt > 0; "\(.spilt) cards overflow"),
  fault(.is_dark != ($scheme == "dark"); "the colours are not \($scheme)"),
  fault(.least_contrast < 4.5; "some text has a contrast of \(.least_contrast)"),
  fault(.least_font < 12; "some text is \(.least_font) pixels high"),
  fault(.marks != $marks; "the maps show \(.marks) nodes"),
  fault(.states == 0 or .shapes != .states; "\(.states) states have \(.shapes) shapes"),
  fault(.text | test("[\u001b\u202e]"); "a control character is on the page"),
  ((.tags - $tags)[] | "it has the element \(.)"),
  ((.attributes - $attributes)[] | "it has the attribute \(.)"),
  (.text as $text | $ARGS.positional[] | fault(inside($text) | not; "it does not show \(.)"))
