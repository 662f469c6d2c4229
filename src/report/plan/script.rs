//! `launch.sh`: one script that starts a replica of any deployment in the plan.

use itertools::Itertools;

use super::Report;
use super::launch::Launch;
use super::pools::Pool;
use crate::report::document::printable;
use crate::serving::Footprint;
use crate::units::Tokens;

impl Report<'_> {
    /// `None` for a measured deployment, which runs as it was benchmarked.
    pub(super) fn launch_command(&self, pool: &Pool) -> Option<String> {
        let serving = pool.workload.serving.as_ref()?;
        let prediction = pool.deployment.prediction.as_ref()?;
        let (candidate, server) = (&prediction.candidate, &prediction.capacity.server);
        let served = pool.workload.classes.iter().zip(&pool.deployment.capacity);
        let served = served.filter(|(_, capacity)| capacity.is_some());
        let longest = served.filter_map(|(class, _)| Some(class.sizes.as_ref()?.longest()));
        let longest = longest.fold(Tokens(1.0), Tokens::max);
        // With no max_context, allow all that the model and the memory do, rather than turn away
        // a request that is merely longer than the planner's sample.
        let most = serving.model.max_positions.map_or(longest, |most| Tokens(most.into()));
        let halves = std::iter::successors(Some(most), |&context| Some(context / 2.0));
        let fitting = halves
            .take_while(|&context| context > longest)
            .find(|&context| server.replica.check_context(context).is_ok());
        let fabric = candidate.setup(serving, &self.scenario.catalog.calibration).fabric;
        let launch = Launch {
            serving,
            layout: candidate.layout,
            precision: candidate.precision,
            role: server.role,
            limits: server.limits,
            context: serving.max_context.or(fitting).unwrap_or(longest),
            nodes: candidate.layout.gpus().div_ceil(fabric.gpus_per_node),
        };
        let slice = match pool.deployment.footprint {
            Footprint::Slice(per_gpu) => {
                format!(
                    "# Cut each GPU into {per_gpu} MIG slices, and name one in CUDA_VISIBLE_DEVICES.\n"
                )
            }
            Footprint::Gpus(_) => String::new(),
        };
        Some(slice + &launch.command())
    }

    /// `None` if every deployment is measured.
    pub(super) fn launch_script(&self) -> Option<String> {
        let known = self.pools.iter().filter_map(|pool| Some((pool, self.launch_command(pool)?)));
        let (mut cases, mut menu) = (String::new(), Vec::new());
        for (number, (pool, command)) in (1..).zip(known) {
            let title = printable(&format!("{}: {}", pool.workload.name, pool.describe()));
            menu.push(shlex::try_quote(&format!("  {number}  {title}")).ok()?.into_owned());
            let body = textwrap::indent(&format!("# {title}\n{command}\n;;\n"), "  ");
            cases += &format!("{number})\n{body}");
        }
        (!menu.is_empty()).then(|| {
            format!(
                "#!/bin/sh\n\
                 # Starts one replica of a planned deployment. Set the GPUs that it may see, as with\n\
                 # CUDA_VISIBLE_DEVICES. Arguments after the number go to the engine: --port 8001\n\
                 set -eu\n\
                 number=${{1:-}}\n\
                 [ $# -eq 0 ] || shift\n\
                 case $number in\n\
                 {cases}*)\n  \
                 printf '%s\\n' 'usage: sh launch.sh NUMBER [ENGINE ARGUMENTS]' \\\n    {} >&2\n  \
                 exit 2\n  ;;\n\
                 esac\n",
                menu.iter().join(" \\\n    "),
            )
        })
    }
}
