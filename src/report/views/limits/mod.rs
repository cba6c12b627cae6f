//! `cinfo limits`: which accounts, QOS and partitions are the user's, and what is left of each limit.

pub mod access;
pub mod limit;

use self::{access::Access, limit::LimitRow};
use crate::{
    error::{Error, Result},
    model::{Cluster, Needs, WhoseRules},
    report::{
        Report, View,
        fields::{Scope, layout::Layout},
        page::{Block, Paragraph},
        wording::missing::require,
    },
    scheduler::{Submitter, advice::entitlements},
};

pub struct Limits {
    /// Whose they are, if not the viewer's.
    pub user: Option<String>,
    pub layout: Layout<LimitRow>,
}

impl View for Limits {
    fn needs(&self) -> Needs {
        let whose = self.user.clone().map_or(WhoseRules::Viewer, WhoseRules::User);
        Needs { partitions: true, policy: true, rules: Some(whose), ..Needs::default() }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        let scope = Scope { cluster, partitions: &[] };
        let mut report = Report::default();
        let config = require(&cluster.config, "config")?;
        if !config.enforces_accounts {
            report.add_data(self.layout.table(Vec::<LimitRow>::new(), scope));
            report.add_data(Layout::<Access>::complete().table(Vec::<Access>::new(), scope));
            let words = "This cluster enforces no accounts or QOS limits. `cinfo partitions` shows each partition's own.";
            report.show(Block::Prose(vec![Paragraph::Caveat(words.to_owned())]));
            return Ok(report);
        }

        require(&cluster.partitions, "partition")?;
        let submitter = self.submitter(cluster)?;
        let entitlements = entitlements::of(cluster, &submitter);
        let limits = limit::rows(&entitlements);
        let access: Vec<Access> = entitlements.iter().map(Access::new).collect();
        let has_limits = !limits.is_empty();
        let limits = self.layout.table(limits, scope);
        report.add_data(limits.clone());
        report.show(Block::Table(Layout::<Access>::usual().table(access.clone(), scope)));
        report.add_data(Layout::<Access>::complete().table(access, scope));
        let accounting = require(&cluster.accounting, "assoc_mgr")?;
        let mut own = accounting.associations_of(submitter.name.as_deref().unwrap_or_default());
        let may_have_more = config.enforces_limits
            && own.any(|entry| !accounting.has_every_limit(&accounting.ancestry(entry)));
        report.show(match has_limits {
            true => Block::Table(limits),
            false if may_have_more => {
                Block::Prose(vec![Paragraph::Text("No limit can be seen.".to_owned())])
            }
            false if config.enforces_limits => {
                Block::Prose(vec![Paragraph::Text("No limit applies to them.".to_owned())])
            }
            false => Block::Prose(vec![Paragraph::Text(
                "This cluster does not enforce limits.".to_owned(),
            )]),
        });

        let unknown_qos =
            "Which QOS the user has is unknown; `sacctmgr -P show assoc` and `show qos` tell it.";
        let caveats = [
            (
                may_have_more,
                "The accounts above the user's own are private, and may have more limits.",
            ),
            (entitlements.iter().any(|it| it.qos.is_none()), unknown_qos),
        ];
        let caveats = caveats
            .into_iter()
            .filter(|caveat| caveat.0)
            .map(|(_, words)| Paragraph::Caveat(words.to_owned()));
        let legend = Paragraph::Text("* is what a job gets without -A, -q or -p.".to_owned());
        report.show(Block::Prose(caveats.chain([legend]).collect()));
        Ok(report)
    }
}

impl Limits {
    fn submitter(&self, cluster: &Cluster) -> Result<Submitter> {
        let accounting = require(&cluster.accounting, "assoc_mgr")?;
        let submitter = match &self.user {
            Some(name) => Submitter::named(cluster, name),
            None => Submitter::viewer(cluster),
        };
        let Some(name) = &submitter.name else {
            return Err(Error::Usage(
                "the input does not say who is asking; give -u USER".to_owned(),
            ));
        };
        if accounting.associations_of(name).next().is_none() {
            return Err(Error::NoMatch(format!(
                "Slurm shows no account for {name}\n  An admin can add one, unless it is only private (PrivateData)."
            )));
        }
        Ok(submitter)
    }
}
