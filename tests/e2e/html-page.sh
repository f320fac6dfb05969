# shellcheck shell=bash
# The HTML report as headless Chromium reads it: a finding, a class, hostile text, and far too many findings.
# shellcheck source=harness.bash
. "$(dirname "$0")/harness.bash"

browser=$(command -v "${CHROMIUM:-chromium}" || command -v chromium-browser) || skip "there is no chromium; set CHROMIUM"
page=$work/page.html dom=$work/dom.html

# load REPORT...: writes the page, and leaves in $dom the document that the browser made of it.
load() {
    run "$ptrguard" report --format html -o "$page" "$@"
    expect_status 0
    iconv -f UTF-8 -t UTF-8 "$page" >/dev/null || fail "expected valid UTF-8"
    # Chromium's own sandbox cannot start as root or in most containers.
    run "$browser" --headless --no-sandbox --disable-gpu --disable-background-networking \
        "--user-data-dir=$work/profile" --dump-dom "file://$page"
    expect_status 0
    mv "$out" "$dom"
    expect_text "$dom" '</footer></body>|</footer>$'
    # Chromium may leave < unescaped in an attribute, so look at the tags with their values taken out.
    sed -E '/</s/="[^"]*"/=/g' "$dom" >"$work/tags"
    expect_no_text "$work/tags" '<(script|img|link|iframe)|<[^>]* (src|on[a-z]+)=|url\(|@import'
    expect_no_text "$dom" 'href="[^#]'
    local anchor
    while read -r anchor; do
        fail "nothing has the id $anchor"
    done < <(comm -23 <(grep -oP 'href="#\K[^"]+' "$dom" | sort -u) <(grep -oP ' id="\K[^"]+' "$dom" | sort -u))
}

# expect_count N REGEX
expect_count() {
    (($(grep -oE -- "$2" "$dom" | wc -l) == $1)) || fail "expected $1 of /$2/"
}

guard '' "$(build "$e2e/cases/shallow-copy.cu")"
# The page has only the report to go by.
seed=$work/seed.jsonl
sed "s|$cache|/nowhere|g" "$report" >"$seed"
load "$seed"
expect_text "$dom" '<h1>.*1 error'
expect_text "$dom" 'class="line cause".*cudaMemcpy'
expect_text "$dom" 'class="line symptom".*&lt;&lt;&lt;'
expect_text "$dom" '<g class="host wrong">.*class="arrow"'
expect_text "$dom" '<g class="device">.*class="arrow"'
expect_text "$dom" '<li class=""><b>Allocated</b>.*cudaMalloc'
expect_text "$dom" '<h4>Fix</h4>'
expect_text "$dom" 'class="lesson" id="shallow-copy"'
expect_count 0 '<table'

guard '' "$(build "$e2e/cases/stream-order.cu")"
race=$work/race.jsonl
sed "s|$cache|/nowhere|g" "$report" >"$race"
load "$race"
expect_text "$dom" '<h4>Timeline</h4>.*stream <code>producer</code></th>.*stream <code>consumer</code></th>'
expect_text "$dom" '<tr><td></td><td><div class="step">waits for <code>ready</code>'
expect_count 2 'class="step cause"'

"$jq" -c 'select(.type == "run")' "$seed" >"$work/cut.jsonl"
load "$work/cut.jsonl"
expect_text "$dom" '<h1>.*No findings, but the check is incomplete'
expect_text "$dom" '<b>cut-short</b>'

class=$work/class
mkdir "$class"
cp "$seed" "$class/seed.jsonl"
guard '' "$(build "$e2e/cases/leak.cu")"
"$jq" -c 'if .type == "run" then .label = "right" else . end' "$report" >"$class/right.jsonl"
cat >"$class/others.jsonl" <<'END'
{"type":"outcome","session":"1","label":"idle","command":["./a"],"status":0}
{"type":"outcome","session":"2","label":"sleepy","command":["./a"],"timed_out":true}
{"type":"outcome","session":"3","label":"typo","command":["nvcc"],"status":1,"message":"did not compile"}
END
load "$class"
expect_count 5 '<th scope="row">'
expect_text "$dom" '>idle</a>.*not checked'
expect_text "$dom" '>sleepy</a>.*not checked.*timed out'
expect_text "$dom" '>typo</a>.*not checked.*did not compile'
expect_text "$dom" '>right</a>.*no mistakes'
expect_text "$dom" '>shallow-copy</a></th><td.*1 mistake.*class="tag error"'

hostile=$'"\'></title></style></svg>--><script>alert(1)</script><img src=x onerror=y>&amp;`<b>\e[2J\n\xe2\x80\xae%s'
# shellcheck disable=SC2016
"$jq" -c --arg text "$hostile" --slurp '
    def spoil: walk(if type == "object" then with_entries(
        if .key | IN("file", "function", "module", "source", "message", "fix", "name", "origin", "host", "cwd", "detail")
        then .value = $text else . end) else . end);
    (1, 2) as $n | .[] | spoil | .run = "r\($n)"
    | if .type == "run" then .label = "\($text)\($n)" | .command = [$text]
      elif .type == "summary" then .gaps = [{kind: $text, detail: $text}]
      elif $n == 2 then .rule = $text else . end' "$seed" >"$work/hostile.jsonl"
load "$work/hostile.jsonl"
expect_count 2 '<article class="finding"'
expect_count 2 '</svg></figure>'
expect_text "$dom" '&lt;script&gt;alert\(1\)&lt;/script&gt;.*&amp;amp;'
expect_no_text "$page" $'\e|<script|<img|\xe2\x80\xae'

# shellcheck disable=SC2016
"$jq" -c --arg text "$hostile" 'if .timeline then .timeline[] |= (.lane = $text | .label = $text | .file = $text) else . end' \
    "$race" >"$work/hostile.jsonl"
load "$work/hostile.jsonl"
expect_count 2 'class="step cause"'
expect_no_text "$page" $'\e|<script|<img|\xe2\x80\xae'

{
    "$jq" -c 'select(.type == "run")' "$seed"
    seq 100000 | sed 's|.*|{"type":"finding","run":"RUN","id":&,"count":1,"rule":"leak","severity":"warning",|;
        s|"id":\([0-9]*\).*|&"message":"m","fingerprint":"\1","location":{"file":"/a.cu","line":\1}}|'
} | sed 's|"run":"[^"]*"|"run":"many"|' >"$work/many.jsonl"
load "$work/many.jsonl"
expect_text "$dom" '<h1>.*100000 warnings'
expect_text "$dom" 'shows 1000 of 100000 findings'
expect_count 1000 '<article class="finding"'
