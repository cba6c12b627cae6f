//! Real text that is cut, wrapped, quoted, mixed with other text or filled with anything gives the
//! clean result or a message, and one record's text never changes another.

use std::sync::LazyLock;

use jiff::{Timestamp, tz::TimeZone};
use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};

use crate::source::{saved_text, scontrol::Parser};
use crate::{
    error::Result,
    model::{Cluster, JobScope, Needs, Origin},
};

const REASON: &str = "fan 2 has been loud since the power cut; the vendor has ticket 70123";

/// A few records of each kind, in the long form, as 22.05 and 26.05 print them.
static SAMPLES: LazyLock<[Vec<String>; 2]> = LazyLock::new(|| {
    [
        include_str!("../../../tests/saved/university-22.05.txt"),
        include_str!("../../../tests/saved/university-26.05.txt"),
    ]
    .map(|text| {
        let pick = |start, key| {
            let records = text.split_inclusive("\n\n");
            records.filter(move |record: &&str| record.starts_with(start) && record.contains(key))
        };
        (pick("NodeName=", "gpu:a100").take(3))
            .chain(pick("PartitionName=", "gres/gpu").take(2))
            .chain(pick("JobId=", "=RUNNING").take(1))
            .chain(pick("JobId=", "=PENDING").take(2))
            .chain(pick("ReservationName=", ""))
            .map(|record| match record.starts_with("NodeName=ga03") {
                true => format!(
                    "{}\n   Reason={REASON} [root@2026-02-03T04:05:06]\n\n",
                    record.trim_end()
                ),
                false => record.to_owned(),
            })
            .collect()
    })
});

fn sample() -> impl Strategy<Value = Vec<String>> {
    (0..SAMPLES.len(), any::<bool>()).prop_map(|(release, is_long)| {
        let one_line = |record: &String| record.trim_end().replace("\n   ", " ") + "\n";
        SAMPLES[release]
            .iter()
            .map(|record| if is_long { record.clone() } else { one_line(record) })
            .collect()
    })
}

fn needs() -> Needs {
    Needs { jobs: Some(JobScope::Everywhere), reservations: true, policy: true, ..Needs::default() }
}

fn read(text: &str) -> Result<Cluster> {
    let mut parser = Parser::new(TimeZone::UTC, &needs());
    saved_text::add(&mut parser, "the text", text)?;
    Ok(parser.finish(Origin::File, Timestamp::UNIX_EPOCH))
}

fn records(cluster: &Cluster) -> Vec<String> {
    fn each<T: std::fmt::Debug>(records: &[T]) -> Vec<String> {
        records.iter().map(|record| format!("{record:?}")).collect()
    }
    let Cluster { nodes, partitions, jobs, reservations, config, .. } = cluster;
    let config = each(config.loaded().as_slice());
    [
        each(nodes.loaded().map_or(&[], Vec::as_slice)),
        each(partitions.loaded().map_or(&[], Vec::as_slice)),
        each(jobs.loaded().map_or(&[], Vec::as_slice)),
        each(reservations.loaded().map_or(&[], Vec::as_slice)),
        config,
    ]
    .concat()
}

fn clean(sample: &[String]) -> Vec<String> {
    let cluster = read(&sample.concat()).unwrap();
    assert_eq!((records(&cluster).len(), cluster.warnings.as_slice()), (sample.len(), &[][..]));
    records(&cluster)
}

/// What it read, unless it names a line.
fn silent_reading(text: &str) -> Option<Vec<String>> {
    let messages = match read(text) {
        Ok(cluster) if cluster.warnings.is_empty() => return Some(records(&cluster)),
        Ok(cluster) => cluster.warnings.concat(),
        Err(error) => error.to_string(),
    };
    assert!(messages.contains("line"), "{messages}");
    None
}

fn fold(text: &str, width: usize) -> String {
    let pieces = |line: &str| {
        let characters: Vec<char> = line.chars().collect();
        characters.chunks(width).map(String::from_iter).collect::<Vec<_>>().join("\n") + "\n"
    };
    text.lines().map(pieces).collect()
}

/// Anything, and above all what looks like scontrol's own text.
fn free_text() -> impl Strategy<Value = String> {
    let pieces = select(
        &[
            "\n",
            "\n\n",
            " ",
            "   ",
            "NodeName=",
            "NodeName=ga01 Arch=x CPUAlloc=0",
            "JobId=",
            "JobId=10 JobName=x",
            "UserId=root(0)",
            "JobState=RUNNING",
            "PartitionName=gpu",
            "ReservationName=r StartTime=",
            "No jobs in the system",
            "PrivateData = jobs",
            "slurm_load_jobs error",
            " CPUTot=1",
            "$ ls",
            "> ",
            "{",
            "JOBID PARTITION",
            "\u{a0}",
        ][..],
    );
    prop::collection::vec(prop_oneof![4 => pieces.prop_map(str::to_owned), 1 => "[^\r]{0,9}"], 0..8)
        .prop_map(|pieces| pieces.concat())
}

/// Puts `text` in a field of the job whose record is `record`.
fn with_text(record: &str, field: &str, text: &str) -> String {
    let break_ = if record.trim_end().contains('\n') { "\n   " } else { " " };
    match field {
        "Comment=" => record.replacen("StdErr=", &format!("Comment={text}{break_}StdErr="), 1),
        _ => record.replacen(field, &format!("{field}{text}"), 1),
    }
}

const JOB_FIELDS: [&str; 6] =
    ["JobName=", "Command=", "SubmitLine=", "WorkDir=", "Comment=", "StdIn="];

#[test]
fn a_full_line_that_is_skipped_is_not_continued() {
    let stray = "-".repeat(90);
    let text = format!("NodeName=n1\n{stray}\nx CPUTot=1\n");
    assert_eq!(silent_reading(&text), None);
}

#[test]
fn a_cut_within_a_line_is_named_unless_it_is_in_a_records_closing_keys() {
    for sample in &*SAMPLES {
        for (record, earlier) in sample.iter().skip(1).zip(sample).filter(|(a, b)| a[..5] == b[..5])
        {
            let closing =
                ["AveWatts=", "MaxMemPer", "StdOut="].iter().find_map(|key| record.find(key));
            let ends =
                (1..closing.unwrap()).step_by(3).filter(|&end| !record[..end].ends_with('\n'));
            for end in ends {
                let text = format!("{earlier}{}", &record[..end]);
                assert_eq!(silent_reading(&text), None, "{text}");
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(2605),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_terminals_wrapping_is_undone(sample in sample(), width in 72..200_usize) {
        let text = fold(&sample.concat(), width);
        match read(&text) {
            Ok(cluster) => prop_assert_eq!(records(&cluster), clean(&sample), "{}", text),
            Err(error) => prop_assert!(false, "{}\n{}", error, text),
        }
    }

    #[test]
    fn no_wrapping_is_silently_misread(sample in sample(), width in 20..200_usize, style in 0..3) {
        let text = sample.concat();
        let text = match style {
            0 => fold(&text, width).lines().flat_map(|line| [line.trim(), "\n"]).collect(),
            1 => textwrap::fill(&text, width),
            _ => textwrap::fill(&text, textwrap::Options::new(width).break_words(false)),
        };
        if let Some(read) = silent_reading(&text) {
            prop_assert_eq!(read, clean(&sample), "{}", text);
        }
    }

    #[test]
    fn quoting_and_other_output_change_nothing(
        sample in sample(),
        mark in select(&["", "> ", ">", "> > ", "    "][..]),
        others in prop::collection::vec((any::<Index>(), select(&[
            "$ sinfo\nPARTITION AVAIL TIMELIMIT NODES STATE NODELIST\ngpu* up 1-00:00:00 2 mix ga[01-02]\n",
            "   JOBID PARTITION NAME USER ST\n      10 gpu train user1 PD\n",
            "Does anyone know why?\n\n", "```\n", "[me@login ~]$ scontrol show job\n",
        ][..])), 0..4),
    ) {
        let mut parts = sample.clone();
        for (place, other) in others {
            parts.insert(place.index(parts.len() + 1), other.to_owned());
        }
        let text: String = parts.concat().lines().flat_map(|line| [mark, line, "\n"]).collect();
        match read(&text) {
            Ok(cluster) => prop_assert_eq!(records(&cluster), clean(&sample), "{}", text),
            Err(error) => prop_assert!(false, "{}\n{}", error, text),
        }
    }

    #[test]
    fn a_jobs_text_changes_no_other_record(
        mut sample in sample(), job in 5..8_usize, field in select(&JOB_FIELDS[..]), text in free_text(),
    ) {
        let mut others = clean(&sample);
        others.remove(job);
        sample[job] = with_text(&sample[job], field, &text);
        let cluster = read(&sample.concat());
        prop_assert!(cluster.is_ok(), "{:?}\n{}", cluster.err(), sample[job]);
        let cluster = cluster.unwrap();
        let mut found = records(&cluster);
        if found.len() > others.len() {
            found.remove(job);
        } else {
            prop_assert!(cluster.warnings.concat().contains("JobId="), "{}", sample[job]);
        }
        prop_assert_eq!(found, others, "{}", sample[job]);
    }

    #[test]
    fn a_nodes_comment_silently_changes_no_other_record(
        release in 0..2_usize, key in select(&["Comment", "Extra"][..]), text in free_text(),
    ) {
        let mut sample = SAMPLES[release].clone();
        let others = clean(&sample).split_off(1);
        sample[0] = format!("{}\n   {key}={text}\n\n", sample[0].trim_end());
        if let Some(read) = silent_reading(&sample.concat()) {
            prop_assert_eq!(&read[1..], others, "{}", sample[0]);
        }
    }
}

#[cfg(feature = "scontrol")]
mod live {
    use super::*;
    use crate::source::scontrol::{
        Kind,
        live::{answers::Answers, pieces::Piece, query::Query},
    };

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 150,
            rng_seed: RngSeed::Fixed(2411),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn not_even_a_whole_copy_of_another_job_counts(
            release in 0..2_usize, job in 0..3_usize, copied in 0..3_usize,
            field in select(&JOB_FIELDS[..]), before in free_text(), after in free_text(),
        ) {
            let jobs = &SAMPLES[release][5..8];
            let expected = read(&jobs.concat()).unwrap().jobs.iter().cloned().collect::<Vec<_>>();
            let mut sealed: Vec<String> = jobs.iter().map(|job| job.replace(" EligibleTime=", "~seal EligibleTime=")).collect();
            let copy = jobs[(job + 1 + copied % 2) % 3].as_str();
            sealed[job] = with_text(&sealed[job], field, &format!("{before}\n\n{copy}{after}"));

            let mut answers = Answers::new(&needs(), "~seal".to_owned());
            answers.take_piece(Kind::Job, &Piece { bytes: sealed.concat().into(), first_line: 1 });
            let listing = expected.iter().map(|job| format!("{}|{}\n", job.number, job.uid.unwrap()));
            answers.take_outcome(Query::Squeue, Ok(listing.collect())).unwrap();
            let cluster = answers.finish().unwrap();
            let mut found = cluster.jobs.iter().cloned().collect::<Vec<_>>();
            found.sort_by_key(|job| job.number);
            if field == "JobName=" && found.len() == expected.len() {
                found[job].name = expected[job].name.clone();
            }
            prop_assert_eq!((found, cluster.warnings), (expected, Vec::new()), "{}", sealed[job]);
        }
    }
}
