//! Recognises binary formats by their first bytes.

use super::FileKind;

/// Formats of which only the name is told: an offset, the bytes there, a description and a MIME type.
const SIGNATURES: &[(usize, &[u8], &str, &str)] = &[
    (257, b"ustar  \0", "POSIX tar archive (GNU)", "application/x-tar"),
    (257, b"ustar\0", "POSIX tar archive", "application/x-tar"),
    (0, b"\x28\xb5\x2f\xfd", "Zstandard compressed data (v0.8+), Dictionary ID: None", "application/zstd"),
    (0, b"PK\x05\x06", "Zip archive data (empty)", "application/zip"),
    (0, b"7z\xbc\xaf\x27\x1c", "7-zip archive data", "application/x-7z-compressed"),
    (0, b"Rar!\x1a\x07", "RAR archive data", "application/x-rar"),
    (0, b"!<arch>\ndebian", "Debian binary package", "application/vnd.debian.binary-package"),
    (0, b"!<arch>\n", "current ar archive", "application/x-archive"),
    (0, b"\0asm\x01\0\0\0", "WebAssembly (wasm) binary module version 0x1 (MVP)", "application/wasm"),
    (0, b"\xcf\xfa\xed\xfe", "Mach-O 64-bit", "application/x-mach-binary"),
    (0, b"\xca\xfe\xba\xbe", "compiled Java class data", "application/x-java-applet"),
    (0, b"MZ\x90\0", "PE32 executable, for MS Windows", "application/vnd.microsoft.portable-executable"),
    (0, b"SQLite format 3\0", "SQLite 3.x database", "application/vnd.sqlite3"),
    (0, b"PAR1", "Apache Parquet", "application/octet-stream"),
    (0, b"\xff\xd8\xff", "JPEG image data", "image/jpeg"),
    (0, b"II*\0", "TIFF image data, little-endian", "image/tiff"),
    (0, b"MM\0*", "TIFF image data, big-endian", "image/tiff"),
    (8, b"WEBPVP8", "RIFF (little-endian) data, Web/P image", "image/webp"),
    (8, b"WAVEfmt ", "RIFF (little-endian) data, WAVE audio", "audio/x-wav"),
    (4, b"ftyp", "ISO Media", "video/mp4"),
    (0, b"OggS\0", "Ogg data", "audio/ogg"),
    (0, b"fLaC\0", "FLAC audio bitstream data", "audio/flac"),
    (0, b"ID3\x03", "Audio file with ID3 version 2.3.0", "audio/mpeg"),
    (0, b"ID3\x04", "Audio file with ID3 version 2.4.0", "audio/mpeg"),
    (0, b"wOF2", "Web Open Font Format (Version 2)", "font/woff2"),
];

/// `last` is the file's last four bytes, if they could be read.
pub fn identify(data: &[u8], last: Option<[u8; 4]>) -> Option<FileKind> {
    let is_present =
        |(at, magic, ..): &&(usize, &[u8], _, _)| data.get(*at..).is_some_and(|rest| rest.starts_with(magic));
    if let Some((_, _, description, mime_type)) = SIGNATURES.iter().find(is_present) {
        return Some(FileKind::binary(*description, mime_type));
    }
    let (description, mime_type) = match *data {
        [0x1f, 0x8b, ..] => (gzip(data, last)?, "application/gzip"),
        [b'B', b'Z', b'h', size @ b'1'..=b'9', ..] => {
            (format!("bzip2 compressed data, block size = {}00k", char::from(size)), "application/x-bzip2")
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0, _, check, ..] => (
            format!(
                "XZ compressed data, checksum {}",
                name_of(check, &[(0, "NONE"), (1, "CRC32"), (4, "CRC64"), (10, "SHA-256")])
            ),
            "application/x-xz",
        ),
        [b'P', b'K', 3, 4, version, _, _, _, method, ..] => {
            let (major, minor, method) =
                (version / 10, version % 10, name_of(method, &[(0, "store"), (8, "deflate")]));
            (
                format!(
                    "Zip archive data, at least v{major}.{minor} to extract, compression method={method}"
                ),
                "application/zip",
            )
        }
        [b'%', b'P', b'D', b'F', b'-', major, b'.', minor, ..] => {
            (format!("PDF document, version {}.{}", char::from(major), char::from(minor)), "application/pdf")
        }
        [b'G', b'I', b'F', b'8', year @ (b'7' | b'9'), b'a', w0, w1, h0, h1, ..] => {
            let [width, height] = [[w0, w1], [h0, h1]].map(u16::from_le_bytes);
            (format!("GIF image data, version 8{}a, {width} x {height}", char::from(year)), "image/gif")
        }
        [0x89, b'P', b'N', b'G', ..] => (png(data)?, "image/png"),
        [0x7f, b'E', b'L', b'F', ..] => elf(data)?,
        _ => return None,
    };
    Some(FileKind::binary(description, mime_type))
}

fn name_of(code: u8, names: &[(u8, &'static str)]) -> &'static str {
    names.iter().find(|(known, _)| *known == code).map_or("unknown", |(_, name)| name)
}

fn gzip(data: &[u8], last: Option<[u8; 4]>) -> Option<String> {
    const HAS_EXTRA_OR_NAME: u8 = 12;
    const HAS_NAME: u8 = 8;
    let (&[_, _, _, flags, t0, t1, t2, t3, effort, system], rest) = data.split_first_chunk()?;
    let name = rest.split(|byte| *byte == 0).next().filter(|_| flags & HAS_EXTRA_OR_NAME == HAS_NAME);
    let time = jiff::Timestamp::from_second(u32::from_le_bytes([t0, t1, t2, t3]).into())
        .ok()
        .filter(|time| !time.is_zero());
    let parts = [
        Some("gzip compressed data".into()),
        name.map(|name| format!("was \"{}\"", String::from_utf8_lossy(name))),
        time.map(|time| format!("last modified: {}", time.strftime("%a %b %e %T %Y"))),
        (effort == 2).then(|| "max compression".into()),
        (effort == 4).then(|| "max speed".into()),
        (system == 3).then(|| "from Unix".into()),
        last.map(|size| format!("original size modulo 2^32 {}", u32::from_le_bytes(size))),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<String>>().join(", "))
}

fn png(data: &[u8]) -> Option<String> {
    let &[w0, w1, w2, w3, h0, h1, h2, h3, depth, color, _, _, interlacing] = data.get(16..)?.first_chunk()?;
    let [width, height] = [[w0, w1, w2, w3], [h0, h1, h2, h3]].map(u32::from_be_bytes);
    let color = name_of(
        color,
        &[(0, " grayscale"), (2, "/color RGB"), (3, " colormap"), (4, " gray+alpha"), (6, "/color RGBA")],
    );
    Some(format!(
        "PNG image data, {width} x {height}, {depth}-bit{color}, {}interlaced",
        if interlacing == 0 { "non-" } else { "" }
    ))
}

fn elf(data: &[u8]) -> Option<(String, &'static str)> {
    let header: &[u8; 20] = data.first_chunk()?;
    let (bits, is_big_endian) = (u32::from(header[4]) * 32, header[5] == 2);
    let (kind, machine) = (header[16 + usize::from(is_big_endian)], header[18 + usize::from(is_big_endian)]);
    let has_interpreter = memchr::memmem::find(&data[..data.len().min(4096)], b"/ld-").is_some();
    let (kind, mime_type) = match kind {
        1 => ("relocatable", "application/x-object"),
        3 if has_interpreter => ("pie executable", "application/x-pie-executable"),
        3 => ("shared object", "application/x-sharedlib"),
        4 => ("core file", "application/x-coredump"),
        _ => ("executable", "application/x-executable"),
    };
    let machine = name_of(
        machine,
        &[(3, "Intel 80386"), (40, "ARM"), (62, "x86-64"), (183, "ARM aarch64"), (243, "UCB RISC-V")],
    );
    Some((
        format!("ELF {bits}-bit {} {kind}, {machine}", if is_big_endian { "MSB" } else { "LSB" }),
        mime_type,
    ))
}
