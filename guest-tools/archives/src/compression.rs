//! The compressed formats that an archive can be wrapped in.

use std::io::{self, Read, Write};

use bzip2::bufread::MultiBzDecoder;
use bzip2::write::BzEncoder;
use command::Reader;
use flate2::GzBuilder;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use lzma_rust2::{XzOptions, XzReader, XzWriter};
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};
use ruzstd::encoding::CompressionLevel;

use crate::stream::peek;

pub const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";
/// How many first bytes tell the formats apart.
pub const MAGIC_LEN: usize = 10;
/// The usual preset, 6, needs about 100 MB, much of a sandbox's memory; this one needs a third of that.
const XZ_PRESET: u32 = 3;
const ZSTD_FRAME: usize = 4 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Compression {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

impl Compression {
    /// The format of data that starts so.
    pub fn detect(start: &[u8]) -> Option<Self> {
        match start {
            _ if start.starts_with(GZIP_MAGIC) => Some(Self::Gzip),
            _ if start.starts_with(ZSTD_MAGIC) => Some(Self::Zstd),
            [b'B', b'Z', b'h', _, rest @ ..] if rest.starts_with(b"1AY&SY") => Some(Self::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            _ => None,
        }
    }

    /// The format that a file's extension implies.
    pub fn for_extension(extension: &str) -> Option<Self> {
        match extension {
            "gz" | "tgz" | "taz" => Some(Self::Gzip),
            "bz2" | "tbz" | "tbz2" | "tz2" => Some(Self::Bzip2),
            "xz" | "txz" => Some(Self::Xz),
            "zst" | "tzst" => Some(Self::Zstd),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Bzip2 => "bzip2",
            Self::Xz => "xz",
            Self::Zstd => "zstd",
        }
    }

    pub fn decoder(self, source: Reader) -> io::Result<Box<dyn Read>> {
        Ok(match self {
            Self::Gzip => Box::new(Frames::<GzDecoder<_>>::new(source)?),
            Self::Bzip2 => Box::new(MultiBzDecoder::new(source)),
            Self::Xz => Box::new(XzReader::new(source, true)),
            Self::Zstd => Box::new(Frames::<StreamingDecoder<_, FrameDecoder>>::new(source)?),
        })
    }

    pub fn encoder<W: Write + 'static>(self, out: W) -> io::Result<Box<dyn Finish>> {
        Ok(match self {
            Self::Gzip => Box::new(gzip_header().write(out, flate2::Compression::default())),
            Self::Bzip2 => Box::new(BzEncoder::new(out, bzip2::Compression::best())),
            Self::Xz => Box::new(XzWriter::new(out, XzOptions::with_preset(XZ_PRESET))?),
            Self::Zstd => Box::new(ZstdEncoder { out, pending: Vec::new() }),
        })
    }
}

/// The header of a gzip file made on Unix.
pub fn gzip_header() -> GzBuilder {
    GzBuilder::new().operating_system(3)
}

/// A decoder for one of several frames that follow each other in a file.
trait Frame: Read + Sized {
    const MAGIC: &[u8];
    fn open(source: Reader) -> io::Result<Self>;
    fn close(self) -> Reader;
}

impl Frame for GzDecoder<Reader> {
    const MAGIC: &[u8] = GZIP_MAGIC;

    fn open(source: Reader) -> io::Result<Self> {
        Ok(Self::new(source))
    }

    fn close(self) -> Reader {
        self.into_inner()
    }
}

impl Frame for StreamingDecoder<Reader, FrameDecoder> {
    const MAGIC: &[u8] = ZSTD_MAGIC;

    fn open(source: Reader) -> io::Result<Self> {
        Self::new(source).map_err(io::Error::other)
    }

    fn close(self) -> Reader {
        self.into_inner()
    }
}

/// Reads frames for as long as they last. Anything after them, such as the padding of a tape block, is left.
struct Frames<F>(Option<F>);

impl<F: Frame> Frames<F> {
    fn new(source: Reader) -> io::Result<Self> {
        F::open(source).map(Some).map(Self)
    }
}

impl<F: Frame> Read for Frames<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(frame) = &mut self.0 {
            let len = frame.read(buffer)?;
            if len > 0 || buffer.is_empty() {
                return Ok(len);
            }
            if let Some(mut source) = self.0.take().map(F::close)
                && peek(&mut source, F::MAGIC.len())? == F::MAGIC
            {
                *self = Self::new(source)?;
            }
        }
        Ok(0)
    }
}

/// A writer that must be told of the end.
pub trait Finish: Write {
    fn finish(self: Box<Self>) -> io::Result<()>;
}

impl Finish for command::Output {
    fn finish(mut self: Box<Self>) -> io::Result<()> {
        Write::flush(&mut self)
    }
}

impl<W: Write> Finish for GzEncoder<W> {
    fn finish(self: Box<Self>) -> io::Result<()> {
        (*self).finish()?.flush()
    }
}

impl<W: Write> Finish for BzEncoder<W> {
    fn finish(self: Box<Self>) -> io::Result<()> {
        (*self).finish()?.flush()
    }
}

impl<W: Write> Finish for XzWriter<W> {
    fn finish(self: Box<Self>) -> io::Result<()> {
        (*self).finish()?.flush()
    }
}

/// The crate's encoder takes all its input at once, so each few megabytes become a frame.
struct ZstdEncoder<W> {
    out: W,
    pending: Vec<u8>,
}

impl<W: Write> Write for ZstdEncoder<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.pending.len() >= ZSTD_FRAME {
            self.flush()?;
        }
        self.pending.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out
            .write_all(&ruzstd::encoding::compress_to_vec(&self.pending[..], CompressionLevel::Fastest))?;
        self.pending.clear();
        self.out.flush()
    }
}

impl<W: Write> Finish for ZstdEncoder<W> {
    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.flush()
    }
}
