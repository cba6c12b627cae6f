//! Feature expressions, as `sbatch --constraint` takes them.

use std::{fmt, str::FromStr};

use super::NameList;

/// Terms joined by `&` or `|`. Like Slurm, it reads from left to right, with no precedence.
#[derive(Clone, Debug, PartialEq)]
pub struct Constraint(Vec<(Join, Term)>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Join {
    And,
    Or,
}

#[derive(Clone, Debug, PartialEq)]
enum Term {
    Feature(String),
    Group(Constraint),
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ConstraintError {
    #[error("counts and brackets choose a set of nodes; name features with & and | only")]
    SpansNodes,
    #[error("expected features joined by & or |, such as 'ib&(a100|h100)'")]
    Malformed,
}

impl Constraint {
    pub fn matches(&self, features: &NameList) -> bool {
        self.0.iter().fold(true, |so_far, (join, term)| {
            let has = || match term {
                Term::Feature(name) => features.contains(name),
                Term::Group(group) => group.matches(features),
            };
            match join {
                Join::And => so_far && has(),
                Join::Or => so_far || has(),
            }
        })
    }

    /// Every feature that it names.
    pub fn features(&self) -> Vec<&str> {
        let names = self.0.iter().flat_map(|(_, term)| match term {
            Term::Feature(name) => vec![name.as_str()],
            Term::Group(group) => group.features(),
        });
        names.collect()
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, (join, term)) in self.0.iter().enumerate() {
            f.write_str(match join {
                _ if index == 0 => "",
                Join::And => "&",
                Join::Or => "|",
            })?;
            match term {
                Term::Feature(name) => f.write_str(name)?,
                Term::Group(group) => write!(f, "({group})")?,
            }
        }
        Ok(())
    }
}

impl FromStr for Constraint {
    type Err = ConstraintError;

    fn from_str(text: &str) -> Result<Self, ConstraintError> {
        if text.contains(['[', ']', '*']) {
            return Err(ConstraintError::SpansNodes);
        }
        let (mut terms, mut join, mut rest) = (Vec::new(), Join::And, text);
        loop {
            // A group ends at the first `)`, so groups do not nest; nor do they in Slurm.
            let (term, after) = match rest.trim_start().strip_prefix('(') {
                Some(inner) => {
                    let (group, after) = inner.split_once(')').ok_or(ConstraintError::Malformed)?;
                    (Term::Group(group.parse()?), after)
                }
                None => {
                    let end = rest.find(['&', '|', ',', '(', ')']).unwrap_or(rest.len());
                    let name = rest[..end].trim();
                    if name.is_empty() {
                        return Err(ConstraintError::Malformed);
                    }
                    (Term::Feature(name.to_owned()), &rest[end..])
                }
            };
            terms.push((join, term));
            let mut after = after.trim_start().chars();
            join = match after.next() {
                None => return Ok(Self(terms)),
                Some('&' | ',') => Join::And,
                Some('|') => Join::Or,
                Some(_) => return Err(ConstraintError::Malformed),
            };
            rest = after.as_str();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_from_left_to_right() {
        let features = ["a", "b"].into_iter().collect();
        for (text, expected) in [
            ("a&b", true),
            ("a,c", false),
            ("c|b", true),
            ("a|b&c", false),
            ("a|(b&c)", true),
            ("(c|a) & b", true),
        ] {
            assert_eq!(text.parse::<Constraint>().unwrap().matches(&features), expected, "{text}");
        }
    }

    #[test]
    fn refuses_what_it_cannot_judge_by_one_node() {
        assert_eq!("[a*2&b*1]".parse::<Constraint>(), Err(ConstraintError::SpansNodes));
        for text in ["", "a&", "a&&b", "(a", "a)", "((a))", "a(b)"] {
            assert_eq!(text.parse::<Constraint>(), Err(ConstraintError::Malformed), "{text}");
        }
    }
}
