//! Which of several processes this one is.

use std::fmt;
use std::io::IsTerminal;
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

/// Slurm numbers the steps of a batch script and of `salloc`'s shell above this.
const LAST_STEP: u32 = 0xffff_fff0;

/// What tells a command in an interactive shell from a rank.
#[derive(Clone, Copy, Default)]
struct Terminal {
    /// Whether the standard input is one.
    is_input: bool,
    /// Whether that of the process that Slurm has started is, if that can be found out.
    is_input_of_task: Option<bool>,
    /// Whether this is that process itself, and so in no shell.
    is_task: bool,
}

impl Terminal {
    fn of_this_process(task: Option<String>) -> Self {
        let task = task.and_then(|id| id.parse::<u32>().ok());
        let input = task.and_then(|id| std::fs::read_link(format!("/proc/{id}/fd/0")).ok());
        Self {
            is_input: std::io::stdin().is_terminal(),
            is_input_of_task: input.map(|path| path.starts_with("/dev/pts")),
            is_task: task == Some(std::process::id()),
        }
    }
}

impl Rank {
    pub(crate) fn of_this_process() -> Result<Option<Self>, Failure> {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        Self::from(variable, Terminal::of_this_process(variable("SLURM_TASK_PID")))
            .map_err(Failure::Usage)
    }

    fn from(
        variable: impl Fn(&str) -> Option<String>,
        terminal: Terminal,
    ) -> Result<Option<Self>, String> {
        // Launchers give their ranks pipes, so this process was started by hand.
        if terminal.is_input && !terminal.is_task {
            return Ok(None);
        }
        // A batch script and an interactive shell are told that they are task 0 of all, and yet run alone.
        let step = variable("SLURM_STEP_ID");
        let is_script = variable("SLURM_JOB_NODELIST").is_some() && step.is_none();
        let is_special = step.and_then(|id| id.parse().ok()).is_some_and(|id: u32| id > LAST_STEP);
        // The tasks of an `srun` within such a shell inherit its port, but have no terminal.
        let is_shell = variable("SLURM_PTY_PORT").is_some()
            && variable("SLURM_PROCID").is_some_and(|task| task == "0")
            && terminal.is_input_of_task.unwrap_or(true)
            && !terminal.is_task;
        let is_no_task = is_script || is_special || is_shell;
        let first =
            |names: &[&'static str]| names.iter().find_map(|&name| Some((name, variable(name)?)));
        for (launcher, rank, sizes, locals) in LAUNCHERS {
            let (Some(index), Some((size, count))) = (variable(rank), first(sizes)) else {
                continue;
            };
            // `srun --mpi=pmi2` sets `PMI_RANK` too, but only `mpirun` sets `MPI_LOCALRANKID`.
            let is_pmi2 = rank == "PMI_RANK" && !is_script && variable("MPI_LOCALRANKID").is_none();
            if is_no_task && (launcher == "Slurm" || is_pmi2) {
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
    use super::{Rank, Terminal};

    /// The shard and the local rank.
    fn rank(variables: &str) -> Result<Option<String>, String> {
        rank_with(variables, Terminal::default())
    }

    fn rank_with(variables: &str, terminal: Terminal) -> Result<Option<String>, String> {
        let value = |name: &str| {
            variables
                .split(' ')
                .find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.into()))
        };
        Ok(Rank::from(value, terminal)?.map(|rank| format!("{} {}", rank.shard, rank.local)))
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
    fn an_interactive_shell_is_alone_but_what_is_launched_from_it_is_not() {
        let shell = "SLURM_NTASKS=4 SLURM_PROCID=0 SLURM_STEP_ID=0 SLURM_PTY_PORT=4000";
        let terminal =
            |is_input, is_input_of_task, is_task| Terminal { is_input, is_input_of_task, is_task };
        let redirected = terminal(false, Some(true), false);
        for (what, more, terminal, expected) in [
            ("typed", "", terminal(true, Some(true), false), None),
            ("redirected", "", redirected, None),
            ("without /proc", "", Terminal::default(), None),
            ("--mpi=pmi2", "PMI_RANK=0 PMI_SIZE=4", redirected, None),
            ("salloc", "SLURM_STEP_ID=4294967290", terminal(false, Some(false), false), None),
            ("a script under srun", "", terminal(false, Some(false), false), Some("0/4 0")),
            ("a later task", "SLURM_PROCID=2", Terminal::default(), Some("2/4 2")),
            ("srun --pty soa-bench", "", terminal(true, Some(true), true), Some("0/4 0")),
            ("MPICH", "PMI_RANK=0 PMI_SIZE=2 MPI_LOCALRANKID=0", redirected, Some("0/2 0")),
            (
                "Open MPI",
                "OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2",
                redirected,
                Some("0/2 0"),
            ),
        ] {
            let found = rank_with(&format!("{more} {shell}"), terminal).unwrap();
            assert_eq!(found.as_deref(), expected, "{what}");
        }
    }

    #[test]
    fn variables_that_make_no_sense_are_named() {
        assert!(rank("PMI_RANK=2 PMI_SIZE=2").unwrap_err().contains("PMI_SIZE=2"));
    }
}
