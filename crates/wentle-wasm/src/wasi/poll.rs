//! `poll_oneoff`.

use std::time::{Duration, Instant};

use wentle_abi::Errno;
use wentle_kernel::{Fd, Interest, Result, Thread};
use zerocopy::IntoBytes;

use super::process::now;
use super::structs::{Event, Subscription};
use super::types::{Eventrwflags, Eventtype, Subclockflags, decode};
use crate::call::Call;

const MAX_SUBSCRIPTIONS: u32 = 4096;

pub async fn poll_oneoff(
    call: &mut Call<'_>,
    subscriptions: u32,
    events: u32,
    count: u32,
    nevents: u32,
) -> Result<()> {
    if count == 0 {
        return Err(Errno::EINVAL);
    }
    let subscriptions = call.memory.read_array::<Subscription>(subscriptions, count, MAX_SUBSCRIPTIONS)?;
    let (events, nevents) = (call.memory.array::<Event>(events, count)?, call.memory.out(nevents)?);
    let _charge = call.process.charge(u64::from(count) * 128)?;
    let interests = subscriptions.iter().map(|it| interest(call.thread, it)).collect::<Result<Vec<_>>>()?;

    let met = call.thread.poll(&interests).await?.into_iter().map(|(index, outcome)| {
        let Subscription { userdata, kind, .. } = subscriptions[index];
        let readiness = outcome.unwrap_or_default();
        let flags = if readiness.hung_up { Eventrwflags::FD_READWRITE_HANGUP.bits().into() } else { 0 };
        let error = outcome.err().map_or(0, |errno| errno as u16);
        Event { userdata, error, kind: kind.into(), padding: 0, bytes: readiness.bytes, flags }
    });
    let met: Vec<_> = met.collect();
    call.memory.fill(events, met.as_bytes());
    call.memory.put(nevents, met.len() as u32);
    Ok(())
}

fn interest(thread: &Thread, subscription: &Subscription) -> Result<Interest> {
    Ok(match decode(subscription.kind.into())? {
        Eventtype::FdRead => Interest::Read(subscription.subject as Fd),
        Eventtype::FdWrite => Interest::Write(subscription.subject as Fd),
        Eventtype::Clock => {
            let (mut wait, now) =
                (Duration::from_nanos(subscription.timeout), now(thread, subscription.subject)?);
            let flags = decode::<Subclockflags>(subscription.clock_flags.into())?;
            if flags.contains(Subclockflags::SUBSCRIPTION_CLOCK_ABSTIME) {
                wait = wait.saturating_sub(now);
            }
            Interest::Time(Instant::now().checked_add(wait))
        }
    })
}
