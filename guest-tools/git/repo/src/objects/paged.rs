//! What stands in for `mmap`: a file that is read a page at a time, through a bounded cache.

use std::cell::{OnceCell, RefCell};
use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::rc::Rc;

const PAGE: u64 = 16 * 1024;

type Page = Rc<Vec<u8>>;

/// A file that is opened when it is first read.
pub struct Paged {
    path: PathBuf,
    file: OnceCell<File>,
    /// A page has one place here, by its number. Reading one again is cheap, so a cleverer choice would not pay.
    pages: RefCell<Vec<Option<(u64, Page)>>>,
    capacity: u64,
}

impl Paged {
    /// Keeps about `budget` bytes of `path` in memory.
    pub fn new(path: PathBuf, budget: u64) -> Self {
        Self { path, file: OnceCell::new(), pages: RefCell::default(), capacity: (budget / PAGE).max(4) }
    }

    /// The file's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reads from `offset` on.
    pub fn reader(&self, offset: u64) -> impl BufRead + '_ {
        Reader { source: self, offset, page: None }
    }

    /// The `N` bytes at `offset`.
    pub fn array<const N: usize>(&self, offset: u64) -> io::Result<[u8; N]> {
        let page = self.page(offset / PAGE)?;
        if let Some(bytes) = page.get((offset % PAGE) as usize..).and_then(<[u8]>::first_chunk) {
            return Ok(*bytes);
        }
        let mut bytes = [0; N];
        self.reader(offset).read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn page(&self, number: u64) -> io::Result<Page> {
        let (mut pages, place) = (self.pages.borrow_mut(), (number % self.capacity) as usize);
        match pages.get(place) {
            Some(Some((held, page))) if *held == number => return Ok(Rc::clone(page)),
            Some(_) => {}
            None => pages.resize(place + 1, None),
        }
        let mut file = match self.file.get() {
            Some(file) => file,
            None => File::open(&self.path).map(|file| self.file.get_or_init(|| file))?,
        };
        file.seek(SeekFrom::Start(number * PAGE))?;
        let mut page = Vec::with_capacity(PAGE as usize);
        file.take(PAGE).read_to_end(&mut page)?;
        Ok(Rc::clone(&pages[place].insert((number, Rc::new(page))).1))
    }
}

/// A position in a [`Paged`] file.
struct Reader<'a> {
    source: &'a Paged,
    offset: u64,
    page: Option<Page>,
}

impl BufRead for Reader<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        let page = match self.page.take() {
            Some(page) => page,
            None => self.source.page(self.offset / PAGE)?,
        };
        Ok(self.page.insert(page).get((self.offset % PAGE) as usize..).unwrap_or_default())
    }

    fn consume(&mut self, count: usize) {
        self.offset += count as u64;
        if self.offset.is_multiple_of(PAGE) {
            self.page = None;
        }
    }
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
