//! The allocator and `memcmp`.

use std::hint::black_box;
use std::io::Result;

use crate::Check;

pub const CHECKS: &[Check] = &[("heap", heap), ("compare", compare)];

fn heap() -> Result<()> {
    #[repr(align(4096))]
    struct Page(u8);

    // Each round is served partly from dirty memory that the last one gave back, and partly from new memory.
    for len in (10..25).map(|power| (1 << power) + 3) {
        let mut block = black_box(vec![0u8; len]);
        assert!(block.iter().all(|byte| *byte == 0), "{len}");
        block.fill(0xaa);
        block.push(0xaa);
        assert!(black_box(block).iter().all(|byte| *byte == 0xaa), "{len}");
    }
    let page = black_box(Box::new(Page(1)));
    assert_eq!((&raw const *page as usize % 4096, page.0), (0, 1));
    assert!(black_box(&mut Vec::<u8>::new()).try_reserve(isize::MAX as usize).is_err());
    Ok(())
}

fn compare() -> Result<()> {
    for len in 1..50 {
        let low = black_box(vec![0x7f_u8; len]);
        assert_eq!(low, low.clone());
        for at in 0..len {
            let mut high = vec![0; len];
            high[..at].fill(0x7f);
            high[at] = 0x80;
            assert!(low.cmp(&high).is_lt() && high.cmp(&low).is_gt(), "{len} {at}");
        }
    }
    Ok(())
}
