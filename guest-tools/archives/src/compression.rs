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

use crate::stream::{peek, skip_padding};

pub const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";
/// How many first bytes tell the formats apart.
pub const MAGIC_LEN: usize = 10;
/// The usual preset, 6, is several times slower for a few percent.
const XZ_PRESET: u32 = 3;
/// With the usual 8 MB, compressing takes about 100 MB, much of a sandbox's memory.
const XZ_LARGEST_DICTIONARY: u32 = 4 << 20;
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
            _ if start.starts_with(ZSTD_MAGIC) || is_skippable(start) => Some(Self::Zstd),
            [b'B', b'Z', b'h', _, rest @ ..]
                if rest.starts_with(b"1AY&SY") || rest.starts_with(b"\x17rE8P\x90") =>
            {
                Some(Self::Bzip2)
            }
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

    /// `level` goes up to 9. Zstandard's encoder has only one.
    pub fn encoder<W: Write + 'static>(self, out: W, level: Option<u32>) -> io::Result<Box<dyn Finish>> {
        Ok(match self {
            Self::Gzip => {
                Box::new(gzip_header().write(out, level.map(flate2::Compression::new).unwrap_or_default()))
            }
            Self::Bzip2 => Box::new(BzEncoder::new(out, bzip2::Compression::new(level.unwrap_or(9).max(1)))),
            Self::Xz => {
                let mut options = XzOptions::with_preset(level.unwrap_or(XZ_PRESET));
                options.lzma_options.dict_size = options.lzma_options.dict_size.min(XZ_LARGEST_DICTIONARY);
                Box::new(XzWriter::new(out, options)?)
            }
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
    /// Starts the frame that comes next, if one does.
    fn open(source: Reader) -> io::Result<Option<Self>>;
    fn close(self) -> io::Result<Reader>;
}

impl Frame for GzDecoder<Reader> {
    fn open(mut source: Reader) -> io::Result<Option<Self>> {
        Ok((peek(&mut source, GZIP_MAGIC.len())? == GZIP_MAGIC).then(|| Self::new(source)))
    }

    fn close(self) -> io::Result<Reader> {
        Ok(self.into_inner())
    }
}

/// Whether a frame of Zstandard that holds no data starts so. Its length follows.
fn is_skippable(start: &[u8]) -> bool {
    matches!(start, [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}

impl Frame for StreamingDecoder<Reader, FrameDecoder> {
    fn open(mut source: Reader) -> io::Result<Option<Self>> {
        while is_skippable(peek(&mut source, ZSTD_MAGIC.len())?) {
            let mut header = [[0; 4]; 2];
            source.read_exact(header.as_flattened_mut())?;
            io::copy(&mut source.by_ref().take(u32::from_le_bytes(header[1]).into()), &mut io::sink())?;
        }
        if skip_padding(&mut source)? {
            Ok(None)
        } else {
            Self::new(source).map(Some).map_err(io::Error::other)
        }
    }

    fn close(self) -> io::Result<Reader> {
        // The crate leaves the comparison to its caller.
        match self.decoder.get_checksum_from_data() {
            Some(stated) if Some(stated) != self.decoder.get_calculated_checksum() => {
                Err(io::Error::new(io::ErrorKind::InvalidData, "the data does not match its checksum"))
            }
            _ => Ok(self.into_inner()),
        }
    }
}

/// Reads frames for as long as they last. The padding of a tape block may follow them.
struct Frames<F>(Option<F>);

impl<F: Frame> Frames<F> {
    fn new(source: Reader) -> io::Result<Self> {
        F::open(source).map(Self)
    }
}

impl<F: Frame> Read for Frames<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(frame) = &mut self.0 {
            let len = frame.read(buffer)?;
            if len > 0 || buffer.is_empty() {
                return Ok(len);
            }
            if let Some(frame) = self.0.take() {
                *self = Self::new(frame.close()?)?;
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
