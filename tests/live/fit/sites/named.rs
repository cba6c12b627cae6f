//! A site with a name, and requests whose fate its settings decide.

use std::{env, ops::Range};

use super::site::{ACCOUNTING, NODES, Site};
use crate::{
    cluster::Cluster,
    trial::{Request, Score},
};

#[derive(Clone)]
pub struct NamedSite {
    pub name: &'static str,
    /// The releases that have it.
    pub releases: Range<&'static str>,
    /// Lines of slurm.conf, after the partitions `batch` and `gpu`.
    pub settings: &'static str,
    /// As `Site::scheduler`.
    pub scheduler: &'static str,
    /// A text in the nodes or in those two partitions, and what replaces it.
    pub edit: (&'static str, &'static str),
    pub has_accounting: bool,
    /// As `Site::limits`.
    pub limits: &'static str,
    pub jobs: &'static str,
    pub then: &'static str,
    /// The name of a reservation, and the options that create it apart from its name and start.
    pub reservation: Option<(&'static str, &'static str)>,
    /// Slurm's verdict, and the user with the job.
    pub cases: &'static [(&'static str, &'static str)],
    /// So rare that `maybe` will do.
    pub is_exotic: bool,
}

pub const FUTURE: &str = "99";

/// In place of a verdict that differs between releases, or with the time of day.
pub const ANY: &str = "any";

pub const PLAIN: NamedSite = NamedSite {
    name: "",
    releases: "22.05"..FUTURE,
    settings: "",
    scheduler: "",
    edit: ("", ""),
    has_accounting: false,
    limits: "",
    jobs: "",
    then: "",
    reservation: None,
    cases: &[],
    is_exotic: false,
};

const PARTITIONS: &str = "\
PartitionName=batch Nodes=c[1-3],ht1 MaxTime=2-0 DefaultTime=60 Default=YES
PartitionName=gpu Nodes=g[1-4] MaxTime=2-0 DefaultTime=60";

impl NamedSite {
    pub fn site(&self) -> Site {
        let mut settings = format!("{NODES}\n{PARTITIONS}\n").replace(self.edit.0, self.edit.1);
        settings.extend(self.settings.lines().map(|line| format!("{}\n", line.trim())));
        settings += "DefMemPerCPU=1024\n";
        if self.has_accounting {
            settings += &format!("{ACCOUNTING}\nAccountingStorageEnforce=associations,limits,qos");
        }
        let [scheduler, limits, jobs, then] =
            [self.scheduler, self.limits, self.jobs, self.then].map(String::from);
        let mut site = Site { settings, scheduler, limits, jobs, then, ..Site::default() };
        if let Some((name, options)) = self.reservation {
            let create =
                format!("scontrol create reservation={name} {options} starttime=now duration=600");
            site.then += &format!("\n{create}");
            site.reservations.insert(name.into(), create);
        }
        site
    }

    /// What went wrong.
    fn faults(&self, cluster: &Cluster) -> Vec<String> {
        let requests: Vec<_> = self.cases.iter().map(|(_, line)| Request::parse(line)).collect();
        let mut score = Score::default();
        self.site().set_up(cluster, self.name).run(cluster, &requests, &mut score);

        let mut faults = Vec::new();
        for (case, (expected, _)) in score.cases.iter().zip(self.cases) {
            let is_excused = self.is_exotic && case.verdict() == "maybe";
            if ![ANY, case.truth()].contains(expected)
                || case.is_wrong() && !is_excused
                || case.failed_suggestions().count() > 0
            {
                faults.push(format!("{}: expected {expected} for {case}", self.name));
            }
        }
        if score.free_gpus.refused > 0 {
            faults.push(format!("{}: a false free GPU", self.name));
        }
        faults
    }
}

/// `CINFO_SITES` may list the names of those to try.
#[track_caller]
pub fn assert_agreement(sites: &[NamedSite]) {
    let named = |name| {
        let site = sites.iter().find(|site| site.name == name);
        site.unwrap_or_else(|| panic!("this test has no site '{name}'"))
    };
    let wanted = env::var("CINFO_SITES");
    let sites: Vec<_> = match &wanted {
        Ok(names) => names.split(',').map(named).collect(),
        Err(_) => sites.iter().collect(),
    };
    let cluster = Cluster::for_sites();
    let sites = sites.iter().filter(|site| site.releases.contains(&&*cluster.release));
    let faults: Vec<_> = sites.flat_map(|site| site.faults(&cluster)).collect();
    drop(cluster);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
