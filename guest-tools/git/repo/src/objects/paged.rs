//! What stands in for `mmap`: a file that is read a page at a time, through a bounded cache.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::rc::Rc;

const PAGE: u64 = 16 * 1024;

/// A file that is opened when it is first read.
pub struct Paged {
    path: PathBuf,
    file: OnceCell<File>,
    pages: RefCell<HashMap<u64, Rc<Vec<u8>>>>,
    capacity: usize,
}

impl Paged {
    /// Keeps about `budget` bytes of `path` in memory.
    pub fn new(path: PathBuf, budget: u64) -> Self {
        Self {
            path,
            file: OnceCell::new(),
            pages: RefCell::default(),
            capacity: (budget / PAGE).max(4) as usize,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn reader(&self, offset: u64) -> Reader<'_> {
        Reader { source: self, offset, page: None }
    }

    /// The `N` bytes at `offset`.
    pub fn array<const N: usize>(&self, offset: u64) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.reader(offset).read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn page(&self, number: u64) -> io::Result<Rc<Vec<u8>>> {
        let mut pages = self.pages.borrow_mut();
        if let Some(page) = pages.get(&number) {
            return Ok(Rc::clone(page));
        }
        let mut file = match self.file.get() {
            Some(file) => file,
            None => File::open(&self.path).map(|file| self.file.get_or_init(|| file))?,
        };
        file.seek(SeekFrom::Start(number * PAGE))?;
        let mut page = Vec::with_capacity(PAGE as usize);
        file.take(PAGE).read_to_end(&mut page)?;
        // Reading a page again is cheap, so an order of eviction would cost more than it saves.
        if pages.len() == self.capacity {
            pages.clear();
        }
        Ok(Rc::clone(pages.entry(number).or_insert(Rc::new(page))))
    }
}

/// A position in a [`Paged`] file.
pub struct Reader<'a> {
    source: &'a Paged,
    offset: u64,
    page: Option<Rc<Vec<u8>>>,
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
