//! Which of several processes this one is.

use std::fmt;
use std::str::FromStr;

use crate::failure::Failure;

/// One of `count` parts of some work, from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shard {
    pub index: usize,
    pub count: usize,
}

/// What a launcher has told this process.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rank {
    pub shard: Shard,
    /// Its number among the processes of its node.
    pub local: usize,
    pub launcher: &'static str,
}

/// Each launcher, and the variables that may hold the rank, the size and the local rank.
///
/// Slurm comes last, since `mpirun` in a job passes on the variables of its own helper.
const LAUNCHERS: [(&str, &str, &[&str], &[&str]); 3] = [
    ("mpirun", "OMPI_COMM_WORLD_RANK", &["OMPI_COMM_WORLD_SIZE"], &["OMPI_COMM_WORLD_LOCAL_RANK"]),
    ("mpirun", "PMI_RANK", &["PMI_SIZE"], &["MPI_LOCALRANKID", "SLURM_LOCALID"]),
    ("Slurm", "SLURM_PROCID", &["SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"], &["SLURM_LOCALID"]),
];

impl Rank {
    pub(crate) fn of_this_process() -> Result<Option<Self>, Failure> {
        Self::from(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
            .map_err(Failure::Usage)
    }

    fn from(variable: impl Fn(&str) -> Option<String>) -> Result<Option<Self>, String> {
        // A batch script is told that it is task 0 of all, and yet it runs alone.
        let is_script =
            variable("SLURM_JOB_NODELIST").is_some() && variable("SLURM_STEP_ID").is_none();
        let first =
            |names: &[&'static str]| names.iter().find_map(|&name| Some((name, variable(name)?)));
        for (launcher, rank, sizes, locals) in LAUNCHERS {
            let (Some(index), Some((size, count))) = (variable(rank), first(sizes)) else {
                continue;
            };
            if launcher == "Slurm" && is_script {
                continue;
            }
            let shard: Shard = format!("{index}/{count}").parse().map_err(|_| {
                format!("{rank}={index} and {size}={count} name no rank; unset them")
            })?;
            let local =
                first(locals).and_then(|(_, local)| local.parse().ok()).unwrap_or(shard.index);
            return Ok(Some(Self { shard, local, launcher }));
        }
        Ok(None)
    }
}

impl Shard {
    pub(crate) const WHOLE: Self = Self { index: 0, count: 1 };
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(i, n)| Some((i.trim().parse().ok()?, n.trim().parse().ok()?)));
        match numbers {
            Some((index, count)) if index < count && count <= 100_000 => Ok(Self { index, count }),
            _ => Err(
                "write I/N, where I counts from 0 and N is at most 100000: the shards of two are 0/2 and 1/2",
            ),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::Rank;

    /// The shard and the local rank.
    fn rank(variables: &str) -> Result<Option<String>, String> {
        let value = |name: &str| {
            variables
                .split(' ')
                .find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.into()))
        };
        Ok(Rank::from(value)?.map(|rank| format!("{} {}", rank.shard, rank.local)))
    }

    #[test]
    fn the_innermost_launcher_decides_and_a_batch_script_is_alone() {
        let job = "SLURM_JOB_NODELIST=n1 SLURM_NTASKS=8 SLURM_PROCID=5 SLURM_LOCALID=1";
        let open_mpi = "OMPI_COMM_WORLD_RANK=3 OMPI_COMM_WORLD_SIZE=4 OMPI_COMM_WORLD_LOCAL_RANK=0";
        for (more, expected) in [
            ("", None),
            ("SLURM_STEP_ID=0", Some("5/8 1")),
            ("SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=6", Some("5/6 1")),
            (open_mpi, Some("3/4 0")),
            ("PMI_RANK=2 PMI_SIZE=3 MPI_LOCALRANKID=2", Some("2/3 2")),
        ] {
            assert_eq!(rank(&format!("{job} {more}")).unwrap().as_deref(), expected, "{more}");
        }
    }

    #[test]
    fn variables_that_make_no_sense_are_named() {
        assert!(rank("PMI_RANK=2 PMI_SIZE=2").unwrap_err().contains("PMI_SIZE=2"));
    }
}
