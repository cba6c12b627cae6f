# From the declarations of a snapshot's records to the rows of a Markdown table.

def plain:
    gsub("Option<|Box<"; "") | gsub("Vec<"; "list of ") | gsub(">"; "")
    | gsub("\\b(Str|String)\\b"; "text") | gsub("\\b([uif][0-9]+|Count)\\b"; "number")
    | gsub("\\bHosts\\b"; "hostlist") | gsub("\\bFlagNames\\b"; "list of text") | gsub("\\bbool\\b"; "boolean");

def members(mark):
    scan("(\\w+): ((?:\\([^)]*\\)|[^,(])+),") | select(.[1] | test("NotKept|Derived") | not)
    | "`\(.[0])`\(mark) \(.[1] | plain)";

def variants:
    scan("(\\w+)(?:\\(\\w+: ([^)]*\\)?>?)\\))?,")
    | "`\(.[0] | gsub("(?<=.)(?<letter>[A-Z])"; "_\(.letter)") | ascii_downcase)`\(.[1] // "" | plain | sub("^(?=.)"; " "))";

split("// These go from one cinfo")[0] | gsub("\\s+"; " ")
| scan("(object|choice)! \\{ (\\w+) for \\S+ \\{([^}]*)\\}(?: optional \\{([^}]*)\\})?")
| . as [$macro, $name, $required, $optional]
| if $macro == "choice" then "one of " + ([$required | variants] | join(", "))
  else [($required | members("")), ($optional // "" | members("?"))] | join(", ") end
| "| \($name) | \(.) |"
