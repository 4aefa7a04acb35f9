//! Whom a process acts as. Root passes the checks on files and signals, and no others.

use wentle_abi::{Credentials, Errno};

use crate::pcb::Pcb;
use crate::process::Process;
use crate::{Pid, Result};

impl Process {
    /// Whom a process of this sandbox acts as; 0 means this one.
    pub fn credentials_of(&self, pid: Pid) -> Result<Credentials> {
        if pid == 0 { Ok(self.credentials()) } else { Ok(self.kernel.table.lock().get(pid)?.credentials()) }
    }

    /// Changes whom it acts as, if it is root or runs the [privileged command](crate::Kernel::set_privileged_command).
    pub fn set_credentials(&self, uid: u32, gid: u32) -> Result<()> {
        let is_privileged = self.kernel.privileged_command.get() == Some(&self.invocation().command);
        let mut credentials = self.credentials.lock();
        let wanted = credentials.changed(uid, gid);
        if wanted != *credentials && !credentials.is_root() && !is_privileged {
            return Err(Errno::EPERM);
        }
        *credentials = wanted;
        Ok(())
    }

    /// Where anyone can become root a refusal protects nothing, and would keep `timeout 1 sudo sleep 9` waiting.
    pub(super) fn may_signal(&self, target: &Pcb) -> bool {
        let sender = self.credentials();
        sender.is_root()
            || sender.uid == target.credentials().uid
            || self.kernel.privileged_command.get().is_some()
    }
}
