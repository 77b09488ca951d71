//! What a pipeline keeps from one event to the next, and which pipelines this thread is in.

#[cfg(any(feature = "cuda", feature = "hip", feature = "wgpu"))]
use std::any::Any;
use std::cell::RefCell;
use std::marker::PhantomData;
use std::sync::Arc;

use super::budget::Budget;
use super::pool::Pool;
use super::queue_id::QueueId;

pub(crate) struct Recording {
    queue: QueueId,
    /// A GPU's graphs or bind groups, of a type that its backend chooses.
    #[cfg(any(feature = "cuda", feature = "hip", feature = "wgpu"))]
    pub replay: std::sync::Mutex<Option<Box<dyn Any + Send>>>,
    pub pool: Arc<Pool>,
}

thread_local! {
    /// At most one for each queue.
    static OPEN: RefCell<Vec<Arc<Recording>>> = const { RefCell::new(Vec::new()) };
}

/// While it lives, this thread's work on one queue belongs to a recording.
pub(crate) struct Open(QueueId, PhantomData<*const ()>);

impl Recording {
    pub(crate) fn new(queue: QueueId, budget: &Budget) -> Arc<Self> {
        let pool = Arc::new(Pool::default());
        budget.add_spare(&pool);
        Arc::new(Self {
            queue,
            #[cfg(any(feature = "cuda", feature = "hip", feature = "wgpu"))]
            replay: None.into(),
            pool,
        })
    }

    /// The one that this thread has open on `queue`.
    #[inline]
    pub(crate) fn current(queue: QueueId) -> Option<Arc<Self>> {
        let find = |open: &RefCell<Vec<Arc<Self>>>| {
            open.borrow().iter().find(|recording| recording.queue == queue).cloned()
        };
        // Work may come from the destructor of another thread-local.
        OPEN.try_with(find).ok().flatten()
    }

    /// Starts an event, unless this thread is already within one on the same queue.
    pub(crate) fn open(self: &Arc<Self>) -> Option<Open> {
        if Self::current(self.queue).is_some() {
            return None;
        }
        self.pool.begin();
        OPEN.try_with(|open| open.borrow_mut().push(Arc::clone(self))).ok()?;
        Some(Open(self.queue, PhantomData))
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        let _ = OPEN.try_with(|open| open.borrow_mut().retain(|one| one.queue != self.0));
    }
}
