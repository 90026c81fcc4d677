import pytest

from services.lessons import LARGEST_FILE, parse_lesson, read_lesson

CLEAN = """# Kernels à la carte
Kind: homework
An introduction.

## Smooth
https://ml.example.edu/ml/svm/surface?gamma=0.01&embed=1
Too *simple*, at $\\gamma = 0.01$.

## Tight
/svm/surface?gamma=100
- [ ] Under
- [x] Over
Solution: Islands.
Everywhere.

## Stay here
"""


def read(tmp_path, content):
    (tmp_path / "mine.txt").write_bytes(content)
    return read_lesson(tmp_path / "mine.txt")


def test_a_lesson_is_links_and_notes():
    lesson = parse_lesson(CLEAN.replace("Kind: homework\n", ""), "mine.txt")
    smooth, tight, stay = lesson.wire()["steps"]
    assert not lesson.faults and lesson.address == "/svm/surface?gamma=0.01&lesson=mine&slide=1"
    assert "<em>simple</em>" in smooth["notes"] and "<math" in smooth["notes"]
    assert (tight["options"], tight["right"]) == (["Under", "Over"], [1])
    assert tight["solution"] == "<p>Islands.\nEverywhere.</p>\n"
    assert (stay["path"], stay["settings"]) == ("/svm/surface", {"gamma": "100"})


@pytest.mark.parametrize(
    "label",
    [
        "Solution:",
        "SOLUTION :",
        "**Solution:**",
        "**Solution**:",
        "### Solution\n",
        "## Solution\n",
        "Answer:",
        "> Model answer:",
        "*Solution.*",
        "Solution 2 -",
        "- Solutions:",
    ],
)
def test_homework_leaves_the_server_without_its_solutions(label):
    sent = parse_lesson(CLEAN.replace("Solution:", label), "mine.txt").wire()
    assert sent["homework"] and not any(secret in str(sent) for secret in ("Islands", "Everywhere", "right"))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        ("\n\n" + CLEAN.replace("Kind: homework", "KIND:  Homework ").replace("[x]", "[X]")).encode(),
        ("---\ntype: homework\n---\n" + CLEAN.replace("Kind: homework\n", "")).encode(),
        CLEAN.replace("Kind: homework", "**Kind:** Homework.")
        .replace("- [ ]", "a) []")
        .replace("- [x]", "[x]")
        .encode(),
        CLEAN.replace("https", "Link: https").replace("&", "&amp;").replace("\n/svm", "\n- /svm").encode(),
        CLEAN.replace("## ", "##").replace("/svm/surface?gamma=100", "  </svm/surface/?gamma=100> ").encode(),
        CLEAN.replace("/svm/surface?gamma=100", "localhost:8050/svm/surface?gamma=100").encode(),
        CLEAN.replace("/svm/surface?gamma=100", "[This lab](/svm/surface?gamma=100)").encode(),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, saved):
    assert read(tmp_path, saved).wire() == read(tmp_path, CLEAN.encode()).wire()


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("gamma=100", "gamma=lots", "line 10: gamma must be a number"),
        ("gamma=100", "gama=100", "line 10: /svm/surface has no setting “gama”"),
        ("/svm/surface?gamma=100", "/svm/surfice", "line 10: there is no lab at “/svm/surfice”"),
        ("/svm/surface?gamma=100", "https://a.edu/smv/surface", "line 10: there is no lab at “/smv/surface”. Did you"),
        ("/svm/surface?gamma=100", "Open /svm/surface?gama=1, and look.", "line 10: /svm/surface has no setting"),
        ("Too", "```\nToo", "line 7: this block of code is never closed"),
        ("## Tight\n", "", "line 9: each lab link needs a step of its own"),
        ("homework", "exam", "line 2: the kind is"),
        ("# Kernels", "Kernels", "line 1: the file should start with"),
        ("## Stay", "# Stay", "line 16: a lesson has one"),
        ("Kind: homework", "Solution: none", "line 2: a solution belongs to a step"),
    ],
)
def test_a_mistake_is_reported_with_its_place(old, new, fault):
    faults = parse_lesson(CLEAN.replace(old, new), "mine.txt").faults
    assert faults[0].startswith(f"mine.txt, {fault}")


def test_a_link_may_stand_in_a_sentence_and_further_reading_stays_in_the_notes():
    reading = "https://scikit-learn.org/stable/auto_examples/svm/plot_rbf_parameters.html"
    text = CLEAN.replace("/svm/surface?gamma=100", "Open http://localhost:8050/svm/surface?gamma=100, and look.")
    lesson = parse_lesson(f"{text}{reading}\nAnswer the question.\nKind: of hard", "mine.txt")
    _, tight, stay = lesson.wire()["steps"]
    assert not lesson.faults and tight["settings"] == {"gamma": "100"} and "Open this lab, and" in tight["notes"]
    assert f'href="{reading}"' in stay["notes"] and "Answer the question.\nKind: of hard" in stay["notes"]


def test_options_are_typeset_and_stay_text():
    options = parse_lesson(CLEAN.replace("Under", r"\( \gamma \) <img>"), "mine.txt").wire()["steps"][1]["options"]
    assert "<math" in options[0] and options[0].endswith("&lt;img&gt;")


def test_a_checkpoint_needs_one_right_option():
    text = CLEAN.replace("Kind: homework", "").replace("[x]", "[ ]")
    assert "line 9: mark exactly one option" in parse_lesson(text, "mine.txt").faults[0]


@pytest.mark.parametrize("attempt", ["<img src=x onerror=y>", r"$\text{<img>}$", "[a](javascript:b)", "![a](//b/c)"])
def test_an_instructors_text_stays_text(attempt):
    notes = parse_lesson(CLEAN.replace("Too", attempt), "mine.txt").wire()["steps"][0]["notes"]
    assert "<img" not in notes and 'href="javascript' not in notes


def test_a_huge_or_binary_file_is_refused(tmp_path):
    assert "larger than" in read(tmp_path, b"#" * (LARGEST_FILE + 1)).faults[0]
    assert "should start with" in read(tmp_path, bytes(range(256)).replace(b"#", b"")).faults[0]
