//! A job to ask both cinfo and Slurm about.

use std::fmt;

use serde_json::Value;

#[derive(Clone)]
pub struct Request {
    pub user: String,
    /// `VARIABLE=VALUE` words for the environment.
    pub variables: String,
    /// sbatch's options, quoted for a shell.
    pub options: String,
}

impl Request {
    /// Reads `USER [VARIABLE=VALUE...] OPTION...`.
    pub fn parse(line: &str) -> Self {
        let (user, rest) = line.split_once(' ').unwrap_or((line, ""));
        let first_option = format!(" {rest}").replace(" '-", " -").find(" -").unwrap_or(rest.len());
        let (variables, options) = rest.split_at(first_option);
        Self { user: user.into(), variables: variables.trim().into(), options: options.into() }
    }

    pub fn new(user: &str, options: impl IntoIterator<Item = Option<String>>) -> Self {
        let quoted =
            |word: String| if word.contains(['&', '|', '[']) { format!("'{word}'") } else { word };
        let options = Vec::from_iter(options.into_iter().flatten().map(quoted)).join(" ");
        Self { user: user.into(), variables: String::new(), options }
    }

    pub fn words(&self) -> Vec<String> {
        shlex::split(&self.options).expect("the options are quoted well")
    }

    /// The row of `fit`'s JSON that answers it: the best of its partitions, or the one that sbatch
    /// would use.
    pub fn row_in<'a>(&self, answer: &'a Value) -> Option<&'a Value> {
        let rows = answer.get("fit")?.as_array()?;
        let is_partition =
            |word: &String| word.starts_with("-p") || word.starts_with("--partition");
        match self.words().iter().any(is_partition) {
            true => rows.first(),
            false => rows.iter().find(|row| row["default"] == true),
        }
    }

    /// The count in its `--gpus`.
    pub fn total_gpus(&self) -> Option<u64> {
        let options = self.options.replace("-G ", "--gpus=");
        let value = options.split(' ').find_map(|word| word.strip_prefix("--gpus="))?;
        value.rsplit(':').next()?.parse().ok()
    }

    pub fn reservations(&self) -> Vec<String> {
        let words = self.words();
        let lists = words.iter().filter_map(|word| word.strip_prefix("--reservation="));
        lists.flat_map(|list| list.split(',')).map(str::to_owned).collect()
    }

    /// Whether salloc lacks one of its options, or Slurm applies one only in a scheduler's pass.
    /// salloc also gives up on a list at the first partition that refuses it.
    pub fn needs_sbatch(&self) -> bool {
        let options = ["--array", "--time-min", "--prefer"];
        let is_list = |word: &String| word.starts_with("--partition=") && word.contains(',');
        !self.variables.is_empty()
            || self.words().iter().any(is_list)
            || options.iter().any(|option| self.options.contains(option))
    }
}

impl fmt::Display for Request {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let parts = [&self.user, &self.variables, &self.options].map(String::as_str);
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        out.write_str(&parts.join(" "))
    }
}
