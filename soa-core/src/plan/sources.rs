//! The source of all that a launch runs, with no device at hand.

use std::collections::HashSet;

use super::call::{Call, Given};
use super::value::{Operand, Plan, Step};
use crate::compiler::cpp::{CUDA, CppSource, Variant, Vendor};
use crate::compiler::ir::{Style, Target};
use crate::compiler::recorder::Pass;
use crate::compiler::{Kernel, KernelHandle, LaunchShape};
use crate::kernel::Role;
use crate::layout::Mapping;
use crate::{AnyLayout, Error, Math};

/// CUDA C or its dialect for HIP, and what its compiler must be told.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CudaText {
    /// The source.
    pub text: String,
    /// Whether a product and a sum may round once.
    pub fuses: bool,
}

impl<T: AsRef<str>> From<&T> for CudaText {
    fn from(text: &T) -> Self {
        Self { text: text.as_ref().to_owned(), fuses: false }
    }
}

/// The steps of a launch on a million rows, which has all the compiled kernels of a smaller one.
pub(crate) fn steps_of(
    kernel: &'static Kernel,
    (style, target): (Style, Target),
    shape: LaunchShape,
) -> Vec<Step> {
    let given = (0..kernel.parameters.len()).map(|nth| Given::plain(Operand::Argument(nth), 1));
    let (mut plan, given) = (Plan::new(target), given.collect());
    plan.launch(&Call { kernel, style, shape, rows: 1_000_000, first_row: 0, given });
    plan.launches.remove(0).steps
}

/// What `print` makes of each compiled kernel among the `steps` of `kernel`, with each argument
/// in its one of `layouts`: first of the kernel's main pass, and then of the others in their order.
pub(crate) fn print_all<S>(
    kernel: &'static Kernel,
    mut steps: Vec<Step>,
    layouts: &[AnyLayout],
    print: impl Fn(&Step, &[Option<&Mapping>]) -> S,
) -> Result<Vec<S>, Error> {
    steps.sort_by_key(|step| step.pass != Some(Pass::Write));
    let mut seen = HashSet::new();
    steps.retain(|step| seen.insert(std::ptr::from_ref(step.compiled)));
    let print = |step: &Step| {
        let mappings =
            step.compiled.parameters.iter().zip(&step.operands).map(|(parameter, operand)| {
                let layout = match *operand {
                    Operand::Argument(index) if !kernel.parameters[index].role.is_total() => {
                        &layouts[index]
                    }
                    _ => &AnyLayout::Aos,
                };
                let is_table = parameter.role != Role::Uniform;
                is_table.then(|| Mapping::checked(parameter.schema, layout, 1)).transpose()
            });
        let mappings: Vec<_> = mappings.collect::<Result<_, _>>()?;
        Ok(print(step, &Vec::from_iter(mappings.iter().map(Option::as_ref))))
    };
    steps.iter().map(print).collect()
}

/// The C++ of a launch, as [`print_all`] orders it.
pub(crate) fn cpp_sources(
    vendor: &Vendor,
    kernel: &'static Kernel,
    layouts: &[AnyLayout],
    math: Math,
    shape: LaunchShape,
) -> Result<Vec<CudaText>, Error> {
    let steps = steps_of(kernel, (Style::of(math, Style::Native), vendor.target), shape);
    print_all(kernel, steps, layouts, |step, mappings| {
        let variant = step.pass.map_or_else(Variant::default, |_| Variant::of(shape));
        let CppSource { text, fuses, .. } =
            CppSource::new(vendor, step.compiled, mappings, variant);
        CudaText { text, fuses }
    })
}

impl<D> KernelHandle<D> {
    /// The CUDA C of its main pass in exact arithmetic, unless `layout` does not suit one of its tables.
    #[cfg_attr(not(feature = "inspect"), doc(hidden))]
    pub fn cuda_source(&self, layout: &AnyLayout) -> Option<String> {
        let sources = self.cuda_sources(layout, Math::Exact, LaunchShape::default());
        Some(sources.ok()?.swap_remove(0).text)
    }

    #[doc(hidden)]
    pub fn cuda_sources(
        &self,
        layout: &AnyLayout,
        math: Math,
        shape: LaunchShape,
    ) -> Result<Vec<CudaText>, Error> {
        cpp_sources(&CUDA, self.kernel, &self.all_in(layout), math, shape)
    }

    #[doc(hidden)]
    pub fn hip_sources(
        &self,
        gfx: &str,
        layout: &AnyLayout,
        math: Math,
        shape: LaunchShape,
    ) -> Result<Vec<CudaText>, Error> {
        cpp_sources(Vendor::of_gfx(gfx), self.kernel, &self.all_in(layout), math, shape)
    }

    fn all_in(&self, layout: &AnyLayout) -> Vec<AnyLayout> {
        vec![layout.clone(); self.kernel.parameters.len()]
    }
}
