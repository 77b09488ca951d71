//! The tables that a layout can be chosen for, and the layouts that each kernel then gets.

use std::collections::BTreeMap;

use super::{Call, Invocation, Layouts, Parameter, Role};
use crate::AnyLayout;
use crate::workload::Workload;

/// These need the feature `inspect`. See the module [`raw`](crate::raw).
impl Workload {
    /// Those of its [`tables`](Self::tables) whose names [`Layouts`] can use. A pipeline's result is
    /// among them only if its context has given it that name.
    pub fn tables_with_layouts(&self) -> impl Iterator<Item = &Parameter> {
        let has_layout = |&(index, table): &(usize, &Parameter)| {
            let is_fixed = match self.outline() {
                Some(outline) => {
                    outline.aliases.contains(&index) || self.lists().any(|[own, _]| own == index)
                }
                None => false,
            };
            table.role != Role::Uniform && !table.role.is_total() && !is_fixed
        };
        self.tables().iter().enumerate().filter(has_layout).map(|(_, table)| table)
    }

    /// For each of its [`invocations`](Self::invocations), the layout that each parameter gets from
    /// `layouts`. A table without a name is taken to have the default.
    pub fn launch_layouts(&self, layouts: &Layouts) -> Vec<Vec<AnyLayout>> {
        let own = |index: usize| match self.tables().get(index) {
            _ if self.is_pipeline() && self.lists().any(|[own, _]| own == index) => AnyLayout::Soa,
            Some(table) => layouts.of(table.name).clone(),
            None => layouts.of_others().clone(),
        };
        let Some(outline) = self.outline() else {
            let of = |launch: &Invocation| launch.parameters().map(|(nth, _)| own(nth)).collect();
            return self.invocations().iter().map(of).collect();
        };
        let (mut launches, mut copies) = (outline.invocations.iter(), BTreeMap::new());
        let of_call = |call: &Call| {
            for name in call.tables.iter().filter(|table| table.is_written).flat_map(|t| t.name) {
                copies.remove(name);
            }
            let launch = call.is_launch.then(|| launches.next())??;
            let each = launch.parameters().map(|(index, parameter)| {
                let table = outline.tables.get(index).filter(|_| parameter.role.only_reads_rows());
                let Some(name) = table.map(|table| table.name) else { return own(index) };
                let mut steps = layouts.conversions_of(name).into_iter();
                if let Some((_, layout)) = steps.find(|(step, _)| call.step == Some(step)) {
                    copies.insert(name, layout);
                }
                copies.get(name).cloned().unwrap_or_else(|| own(index))
            });
            Some(each.collect())
        };
        outline.calls.iter().filter_map(of_call).collect()
    }

    /// The steps that can [convert](Layouts::with_conversion) the table `name`, in order: those in
    /// which a kernel only reads it.
    pub fn steps_that_read(&self, name: &str) -> Vec<&'static str> {
        let Some(outline) = self.outline() else { return Vec::new() };
        let launches = outline.calls.iter().filter(|call| call.is_launch).zip(&outline.invocations);
        let mut steps = Vec::new();
        for (call, launch) in launches {
            let reads = launch.parameters().any(|(index, parameter)| {
                parameter.role.only_reads_rows()
                    && outline.tables.get(index).is_some_and(|table| table.name == name)
            });
            steps.extend(call.step.filter(|step| reads && !steps.contains(step)));
        }
        steps
    }
}
