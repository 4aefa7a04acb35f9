//! The platform module that `os::unix::fs` reads metadata through.

pub mod fs {
    use crate::sys::AsInner;

    macro_rules! stat_fields {
        ($($method:ident: $type:ty = $($field:ident).+;)*) => {
            pub trait MetadataExt {
                $(fn $method(&self) -> $type;)*
            }

            impl MetadataExt for crate::fs::Metadata {
                $(fn $method(&self) -> $type {
                    self.as_inner().as_inner().$($field).+ as $type
                })*
            }
        };
    }

    stat_fields! {
        st_dev: u64 = st_dev;
        st_ino: u64 = st_ino;
        st_mode: u32 = st_mode;
        st_nlink: u64 = st_nlink;
        st_uid: u32 = st_uid;
        st_gid: u32 = st_gid;
        st_rdev: u64 = st_rdev;
        st_size: u64 = st_size;
        st_atime: i64 = st_atim.tv_sec;
        st_atime_nsec: i64 = st_atim.tv_nsec;
        st_mtime: i64 = st_mtim.tv_sec;
        st_mtime_nsec: i64 = st_mtim.tv_nsec;
        st_ctime: i64 = st_ctim.tv_sec;
        st_ctime_nsec: i64 = st_ctim.tv_nsec;
        st_blksize: u64 = st_blksize;
        st_blocks: u64 = st_blocks;
    }
}
