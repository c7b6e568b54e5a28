//! Reads what clients have sent, in turns.

use super::{
    access::{ClientAccess, Sight},
    allowance::Turns,
    peer::{PendingSync, RemoteClient},
    requests::judge,
};
use crate::{
    access::VoxelsMut,
    replication::{
        error::{ProtocolError, tidied},
        limits,
        protocol::{Request, ToServer, check_column},
    },
    schedule::{BudgetStage, FrameClock, Step},
};
use bevy::{ecs::system::SystemState, prelude::*};
use core::time::Duration;

const READING: BudgetStage = BudgetStage::new("read_clients");
const MESSAGES_PER_TURN: usize = 64;
/// See [`limits::WORK_PER_SECOND`].
const WORK_OF_MESSAGE: f64 = 32.0;
const WORK_OF_PATCH: f64 = 4096.0;

/// How a client's turn has ended.
enum Turn {
    Done,
    HasMore,
    Asks(Request),
}

pub fn receive(
    ecs: &mut World,
    clients: &mut QueryState<(Entity, &RemoteClient)>,
    voxels: &mut SystemState<VoxelsMut<'static, 'static>>,
    mut turns: Local<Turns>,
) {
    let with_news = clients.iter(ecs).filter(|(_, client)| client.link.wire.unread() > 0);
    let mut waiting = turns.order(with_news.map(|(entity, _)| entity));
    if waiting.is_empty() {
        return;
    }
    let (clock, now) = (ecs.resource::<FrameClock>().clone(), ecs.resource::<Time<Real>>().elapsed());
    clock.run(READING, || {
        let Some(entity) = waiting.pop_front() else { return Step::Idle };
        turns.last_served = Some(entity);
        let access = ecs.get::<ClientAccess>(entity).copied().unwrap_or_default();
        // The game's observers may have despawned it.
        let turn = ecs.get_mut::<RemoteClient>(entity).map_or(Turn::Done, |mut client| client.take_turn(&access, now));
        match turn {
            Turn::Done => return Step::Worked,
            Turn::HasMore => {}
            Turn::Asks(request) => judge(ecs, voxels, entity, &access, &request),
        }
        waiting.push_back(entity);
        Step::Worked
    });
}

impl RemoteClient {
    fn take_turn(&mut self, access: &ClientAccess, now: Duration) -> Turn {
        for _ in 0..MESSAGES_PER_TURN {
            if self.work.left(now, limits::WORK_PER_SECOND.into()) <= 0.0 {
                return Turn::Done;
            }
            let read_before = self.link.wire.total_read();
            let Some(message) = self.link.wire.read::<ToServer>() else { return Turn::Done };
            self.work.spend(WORK_OF_MESSAGE + (self.link.wire.total_read() - read_before) as f64);
            match self.handle(message, access, now) {
                Ok(None) => {}
                Ok(Some(request)) => return Turn::Asks(request),
                Err(error) => self.link.wire.fail(error),
            }
        }
        Turn::HasMore
    }

    /// Returns a request, which takes the whole ECS world to judge.
    fn handle(
        &mut self,
        message: ToServer,
        access: &ClientAccess,
        now: Duration,
    ) -> Result<Option<Request>, ProtocolError> {
        match message {
            ToServer::Goodbye(cause) => return Err(ProtocolError::ClosedByPeer(tidied(&cause))),
            ToServer::Request(request) => return Ok(Some(request)),
            ToServer::Ack(total) => {
                // A transport may have sent the greeting before this client's first frame.
                self.link.window.note_sent(self.link.wire.total_written(), now);
                self.link.window.acknowledge(total, now)?;
            }
            ToServer::Sync(token) => self.sync = Some(PendingSync { token, awaited: None }),
            ToServer::Viewpoint { world, pos } => {
                check_column(pos.column())?;
                let Some(view) = self.views.get_mut(&world) else { return Ok(None) };
                view.travel.reported = Some(pos.as_ivec3().as_dvec3() + 0.5);
                // At once, since the next message may be an edit from there.
                if access.sight == Sight::Reported {
                    view.follow_report(access, now);
                }
            }
            ToServer::Want { world, column, cached } => {
                check_column(column)?;
                let Some(view) = self.views.get_mut(&world) else { return Ok(None) };
                view.want(column, cached);
                let wanted = self.views.values().map(|view| view.columns.len()).sum();
                ProtocolError::check_limit(wanted, limits::COLUMNS, "columns in view")?;
            }
            ToServer::Release { world, column } => {
                let Some(view) = self.views.get_mut(&world) else { return Ok(None) };
                view.release(column);
            }
            ToServer::WantPatch { world, area } => {
                self.work.spend(WORK_OF_PATCH);
                let Some(view) = self.views.get_mut(&world) else { return Ok(None) };
                view.far.want(area)?;
            }
        }
        Ok(None)
    }
}
