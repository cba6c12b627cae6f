//! The keys of `--watch`, on a small terminal and on a large one.

use super::{SIZES, Terminal, nodes};
use crate::harness::{demo, job, node};

fn at_each_size(input: &str, arguments: &str, test: impl Fn(&Terminal, usize)) {
    for (width, height) in SIZES {
        let terminal = Terminal::new(width, height);
        terminal.save("input", input);
        terminal.enter(&format!("TZ=UTC ./cinfo {arguments}; echo exit $?"));
        terminal.wait_for("? helps");
        test(&terminal, width);
    }
}

/// Waits until the screen starts with what `cinfo ARGUMENTS --demo` prints, as far as that fits.
/// The screen leaves out the faint footer, to have more rows.
#[track_caller]
fn assert_shows(terminal: &Terminal, width: usize, arguments: &str) {
    let print = |colour| demo(&format!("{arguments} --width {width} --color {colour}")).text();
    let (mut printed, painted) = (print("never"), print("always"));
    if painted.rsplit("\n\n").next().unwrap().starts_with("\x1b[2m") {
        printed.truncate(printed.rfind("\n\n").unwrap());
    }
    terminal.wait_until(&printed, |screen| {
        let mut lines = printed.lines().zip(screen.lines()).take(12);
        lines.all(|(printed, shown)| printed == shown.trim_end())
    });
}

#[test]
#[ignore = "needs tmux"]
fn digits_and_tab_show_what_the_commands_print() {
    at_each_size("", "jobs -u user2 --demo --watch", |terminal, width| {
        let views = [
            "overview",
            "nodes",
            "gpus",
            "partitions",
            "jobs",
            "who",
            "problems",
            "limits",
            "reservations",
        ];
        for (view, digit) in views.into_iter().zip(1..) {
            terminal.press(&digit.to_string(), &format!("\n{digit} {view}  "));
            assert_shows(terminal, width, view);
        }
        for (keys, view) in [("0", "jobs -u user2"), ("Tab", "overview"), ("3 BTab", "nodes")] {
            terminal.tmux(&format!("send-keys {keys}"));
            assert_shows(terminal, width, view);
        }
        assert!(terminal.press("?", "sort by the next column").contains("4 partitions"));
        terminal.tmux("send-keys Escape");
        assert_shows(terminal, width, "nodes");
        terminal.press("C-c", "exit 0");
    });
}

#[test]
#[ignore = "needs tmux"]
fn enter_goes_down_and_escape_comes_back() {
    at_each_size("", "overview --demo --watch", |terminal, width| {
        terminal.press("j Enter", "start > 6 nodes");
        assert_shows(terminal, width, "--gpu-type a100");
        terminal.press("j Enter", "6 nodes > g02");
        assert_shows(terminal, width, "node g02");
        terminal.select("Escape", "g02");
        terminal.select("Escape", "64c");

        for (tab, word, opened) in [
            ("3", "h100", "--gpu-type h100"),
            ("4", "desktop", "-p desktop"),
            ("5", "4148", "job 4148"),
            ("5", "4101", "job 4101"),
            ("9", "firmware", "-w c[07,11-12],g[04-05]"),
            ("7", "kernel", "-w c[09-10]"),
        ] {
            terminal.press(&format!("{tab} / C-u {word} Enter"), &format!("/{word} (1 of "));
            terminal.tmux("send-keys Enter");
            assert_shows(terminal, width, opened);
        }
        terminal.press("Escape", "(1 of ");
        terminal.tmux("send-keys Escape");
        assert_shows(terminal, width, "problems");
        terminal.press("Escape", "exit 0");
    });
}

#[test]
#[ignore = "needs tmux"]
fn the_selection_moves_and_stays_in_sight_through_a_resize() {
    at_each_size(&nodes(""), "--from input --watch", |terminal, width| {
        let page = if width == 80 { 17 } else { 43 };
        terminal.wait_for(&format!("1-{page} of 60"));
        let below = format!("n{}", page + 1);
        for (keys, name) in [
            ("Down Down", "n3"),
            ("j", "n4"),
            ("Up", "n3"),
            ("k", "n2"),
            ("End", "n60"),
            ("Home", "n1"),
            ("NPage", &below),
            ("PPage", "n1"),
            ("Space", &below),
            ("b", "n1"),
            ("G", "n60"),
            ("g", "n1"),
            ("G k", "n59"),
        ] {
            let screen = terminal.select(keys, name);
            assert!(screen.starts_with("NODE") && screen.contains("TOTAL"), "{screen}");
        }
        terminal.tmux("resize-window -x 100 -y 12");
        terminal.wait_for("-59 of 60");
        terminal.select("k", "n58");
        // No size is too small to come back from.
        terminal.tmux("resize-window -x 2 -y 1");
        terminal.wait_until("a tiny screen", |screen| screen.trim_end().ends_with('…'));
        terminal.tmux("resize-window -x 160 -y 70");
        terminal.select("C-l", "n58");
    });
}

#[test]
#[ignore = "needs tmux"]
fn the_selection_stays_on_its_row_across_reads() {
    let array = |tasks| job(&format!("20 ArrayJobId=20 ArrayTaskId={tasks}"), "");
    let before = job("10", "") + &array("1-9") + &job("30", "");
    at_each_size(&before, "jobs --from input --watch=1000", |terminal, _| {
        terminal.select("j", "20_[1-9]");
        terminal.save("input", &(job("5", "") + &job("10", "") + &array("4-9") + &job("30", "")));
        terminal.select("r", "20_[4-9]");
        terminal.save("input", &(job("5", "") + &job("10", "") + &job("30", "") + &job("40", "")));
        terminal.select("r", "30");
    });
}

#[test]
#[ignore = "needs tmux"]
fn a_filter_keeps_the_rows_with_its_words() {
    let input = nodes("") + &node("q1", "State=DOWN") + &node("q2", "");
    at_each_size(&input, "--from input --watch", |terminal, _| {
        assert!(!terminal.press("/ Q", "/Q_ (2 of 62)").contains("n1 "));
        terminal.select("Space i d l e", "q2");
        terminal.press("x", "(0 of 62)");
        terminal.press("BSpace", "(1 of 62)");
        terminal.press("C-u", "/_ (62 of 62)");
        terminal.press("d o w n Enter", "/down (1 of 62)");
        terminal.press("Escape", "n60 ");
        terminal.select("k", "n60");
        terminal.press("/ z", "(0 of 62)");
        terminal.select("Escape", "n60");
        terminal.press("q", "exit 0");
    });
}

#[test]
#[ignore = "needs tmux"]
fn keys_sort_as_the_option_does() {
    at_each_size("", "overview --demo --watch", |terminal, width| {
        for (keys, options) in [
            ("S", "--reverse"),
            ("s", "--sort name"),
            ("s s s", "--sort cpus"),
            ("S", "--sort cpus --reverse"),
            ("s s s", ""),
        ] {
            terminal.tmux(&format!("send-keys {keys}"));
            assert_shows(terminal, width, &format!("overview {options}"));
        }
    });
}

#[test]
#[ignore = "needs tmux"]
fn a_line_that_is_too_long_is_marked_and_can_be_followed() {
    let input = node(&format!("start{}end", "x".repeat(170)), "");
    at_each_size(&input, "--from input -o name --no-summary --watch", |terminal, _| {
        terminal.wait_for("xx…");
        terminal.press("Right l l", "xend");
        terminal.press("Left h h", "startx");
    });
}
