//! `cinfo limits`: a user's or an account's budgets, limits and fair share.

pub mod access;
pub mod budget;
pub mod limit;
pub mod share;

use self::{access::Access, limit::LimitRow, share::ShareRow};
use crate::{
    error::{Error, Result},
    model::{Accounting, Association, Cluster, Needs, WhoseRules},
    report::{
        Report, View,
        fields::{Row, Scope, layout::Layout},
        page::{Block, Paragraph},
        wording::{glossary, missing::require},
    },
    scheduler::{
        Submitter,
        advice::{budgets::Budget, entitlements},
        policy::membership::Membership,
    },
};

const NOT_ENFORCED: &str = "This cluster enforces no accounts or QOS limits. `cinfo partitions` shows each partition's own.";

pub struct Limits {
    pub whose: Whose,
    pub layout: Layout<LimitRow>,
}

pub enum Whose {
    Viewer,
    User(String),
    Account(String),
}

/// What there is to tell of a user or an account.
#[derive(Default)]
struct Standing<'a> {
    access: Vec<Access>,
    limits: Vec<LimitRow>,
    /// The user's, or the account's and its members'.
    associations: Vec<&'a Association>,
    /// The one that a job gets without `-A`, then those above it.
    usual_ancestry: Vec<&'a Association>,
    caveats: Vec<&'static str>,
}

impl View for Limits {
    fn needs(&self) -> Needs {
        let whose = match &self.whose {
            Whose::Viewer => WhoseRules::Viewer,
            Whose::User(name) => WhoseRules::User(name.clone()),
            Whose::Account(_) => WhoseRules::Everyone,
        };
        Needs { partitions: true, policy: true, rules: Some(whose), ..Needs::default() }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        let scope = Scope { cluster, partitions: &[] };
        let mut report = Report::default();
        let config = require(&cluster.config, "config")?;
        if !config.enforces_accounts {
            self.add_data(&mut report, Standing::default(), Vec::new(), Vec::new(), scope);
            report.show(Block::Prose(vec![Paragraph::Caveat(NOT_ENFORCED.to_owned())]));
            return Ok(report);
        }
        let accounting = require(&cluster.accounting, "assoc_mgr")?;
        let mut standing = match &self.whose {
            Whose::Viewer => of_user(cluster, accounting, &Submitter::viewer(cluster))?,
            Whose::User(name) => of_user(cluster, accounting, &Submitter::named(cluster, name))?,
            Whose::Account(name) => of_account(cluster, accounting, name)?,
        };
        standing.limits.sort_by_key(|row| row.budget.is_none());
        let budgets = Vec::from_iter(standing.limits.iter().filter_map(|row| row.budget.clone()));
        let shares = match config.weighs_priority && config.priority_weights.fair_share > 0 {
            true => share::rows(config, accounting, &standing.associations),
            false => Vec::new(),
        };

        show_table(&mut report, &budgets, scope);
        budgets.iter().filter_map(|it| budget::warning(it, cluster)).for_each(|it| report.note(it));
        show_table(&mut report, &standing.access, scope);
        let has_every_limit = |entry| accounting.has_every_limit(&accounting.ancestry(entry));
        let may_have_more =
            config.enforces_limits && !standing.associations.iter().copied().all(has_every_limit);
        let is_listed = |row: &&LimitRow| row.budget.is_none() || self.layout.is_custom();
        match Vec::from_iter(standing.limits.iter().filter(is_listed).cloned()) {
            rows if !rows.is_empty() => report.show(Block::Table(self.layout.table(rows, scope))),
            _ if !config.enforces_limits => report.note("This cluster does not enforce limits."),
            _ if may_have_more || !budgets.is_empty() => {}
            _ => report.note("No limit applies to them."),
        }
        show_table(&mut report, &shares, scope);

        standing.caveats.extend(
            may_have_more.then_some("The accounts above are private, and may have more limits."),
        );
        let caveats = standing.caveats.iter().map(|&words| Paragraph::Caveat(words.to_owned()));
        let remarks = [
            share::explanation(config, &standing.usual_ancestry).filter(|_| !shares.is_empty()),
            (!standing.access.is_empty())
                .then(|| "* is what a job gets without -A, -q or -p.".to_owned()),
        ];
        let closing =
            Vec::from_iter(caveats.chain(remarks.into_iter().flatten().map(Paragraph::Text)));
        report.page.extend((!closing.is_empty()).then_some(Block::Prose(closing)));
        let names_gpus = standing.limits.iter().any(LimitRow::is_on_any_gpu);
        report.footer.extend(glossary::key([(names_gpus, glossary::GRES_GPU)]));
        self.add_data(&mut report, standing, budgets, shares, scope);
        Ok(report)
    }
}

impl Limits {
    fn add_data<'a>(
        &self,
        report: &mut Report<'a>,
        standing: Standing,
        budgets: Vec<Budget>,
        shares: Vec<ShareRow>,
        scope: Scope<'a>,
    ) {
        report.add_data(self.layout.table(standing.limits, scope));
        report.add_data(Layout::<Access>::complete().table(standing.access, scope));
        report.add_data(Layout::<Budget>::complete().table(budgets, scope));
        report.add_data(Layout::<ShareRow>::complete().table(shares, scope));
    }
}

fn show_table<'a, R: Row + Clone>(report: &mut Report<'a>, rows: &[R], scope: Scope<'a>) {
    if !rows.is_empty() {
        report.show(Block::Table(Layout::<R>::usual().table(rows.to_vec(), scope)));
    }
}

fn of_user<'a>(
    cluster: &'a Cluster,
    accounting: &'a Accounting,
    user: &Submitter,
) -> Result<Standing<'a>> {
    require(&cluster.partitions, "partition")?;
    let Some(name) = &user.name else {
        return Err(Error::Usage("the input does not say who is asking; give -u USER".to_owned()));
    };
    let associations = Vec::from_iter(accounting.associations_of(name));
    if associations.is_empty() {
        return Err(Error::NoMatch(format!(
            "Slurm shows no account for {name}\n  An admin can add one, unless it is only private (PrivateData)."
        )));
    }
    let entitlements = entitlements::of(cluster, user);
    let unknown_qos =
        "Which QOS the user has is unknown; `sacctmgr -P show assoc` and `show qos` tell it.";
    Ok(Standing {
        access: entitlements.iter().map(Access::new).collect(),
        limits: limit::of_user(&entitlements),
        usual_ancestry: Membership::new(cluster, user, None, None, None).ancestry,
        caveats: Vec::from_iter(
            entitlements.iter().any(|it| it.qos.is_none()).then_some(unknown_qos),
        ),
        associations,
    })
}

fn of_account<'a>(
    cluster: &Cluster,
    accounting: &'a Accounting,
    name: &str,
) -> Result<Standing<'a>> {
    let is_private = cluster.settings().private_usage && !cluster.is_unrestricted();
    let Some(account) = accounting.account(name) else {
        let accounts = accounting.associations.iter().filter(|entry| entry.user.is_none());
        return Err(match is_private {
            true => Error::NoMatch(format!(
                "Slurm shows no account {name}\n  It may only be private (PrivateData)."
            )),
            false => Error::unknown(
                "account",
                name,
                accounts.map(|it| &*it.account),
                "`cinfo limits` lists yours.",
            ),
        });
    };
    let below = accounting.associations.iter().filter(|entry| entry.parent == Some(account.id));
    let mut associations = Vec::from_iter(below);
    associations.sort_by_key(|entry| (&entry.user, &entry.account, &entry.partition));
    let limits = match cluster.settings().enforces_limits {
        true => limit::of_account(&accounting.ancestry(account), &associations),
        false => Vec::new(),
    };
    associations.push(account);
    let hidden = "Usage is private here (PrivateData), so the account's other members and its use are not shown.";
    let caveats = Vec::from_iter(account.is_use_hidden.then_some(hidden));
    Ok(Standing { limits, associations, caveats, ..Standing::default() })
}
