//! The protocol, on a store in memory whose requests the tests order. `tests/cluster` has whole nodes on real servers.

mod link;

use std::io::Read;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::TryStreamExt;
use object_store::memory::InMemory;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt};
use wentle_cluster::{Bucket, Change, Error, Handle, Interruption, Node, Role, Source, collect};

use self::link::{Fault, Link};

const LEASE_TIME: Duration = Duration::from_secs(60);

/// Too large to be kept in a record.
const SMALL: usize = 10 << 10;

#[derive(Default)]
struct World(Arc<InMemory>);

impl World {
    fn link(&self) -> Link {
        Link::new(&self.0)
    }

    fn bucket(&self) -> Bucket {
        self.link().bucket()
    }

    /// A new node takes the record, as if its owner were dead.
    async fn hold(&self, name: &str) -> (Link, Handle) {
        let link = self.link();
        let handle = Node::join(link.bucket(), Role::Visitor, LEASE_TIME).await.unwrap().handle(name);
        handle.hold().await.unwrap();
        (link, handle)
    }

    async fn objects(&self, folder: &str) -> Vec<ObjectMeta> {
        self.0.list(Some(&folder.into())).try_collect().await.unwrap()
    }

    async fn chunk_bytes(&self) -> u64 {
        self.objects("chunks").await.iter().map(|it| it.size).sum()
    }

    async fn read(&self, name: &str) -> std::io::Result<Vec<u8>> {
        let bucket = self.bucket();
        let [mut first, mut second] = bucket.record(name).await.unwrap().unwrap().download(&bucket).unwrap();
        let read = move || {
            assert_eq!(std::io::read_to_string(&mut first)?, "tree");
            let mut bytes = Vec::new();
            second.read_to_end(&mut bytes).map(|_| bytes)
        };
        tokio::task::spawn_blocking(read).await.unwrap()
    }

    async fn has(&self, name: &str, expected: &[u8]) -> bool {
        self.read(name).await.is_ok_and(|bytes| bytes == expected)
    }
}

fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

fn files(bytes: &[u8]) -> Change {
    let bytes = bytes.to_vec();
    let source: Source =
        Arc::new(move |[first, second]| first.write_all(b"tree").and(second.write_all(&bytes)));
    Change { files: Some(source), ..Change::default() }
}

fn fork_of(origin: &str, bytes: &[u8]) -> Change {
    Change { origin: Some(origin.into()), ..files(bytes) }
}

#[tokio::test]
async fn a_store_that_ignores_conditions_is_refused() {
    for (fault, expected) in [(Fault::IgnoreIfNoneMatch, "If-None-Match"), (Fault::IgnoreIfMatch, "If-Match")]
    {
        let link = World::default().link();
        link.inject(fault);
        let error = Node::join(link.bucket(), Role::Alone, LEASE_TIME).await.err().unwrap().to_string();
        assert!(error.ends_with(&format!("it ignored {expected}")), "{error}");
    }
}

#[tokio::test]
async fn a_second_save_and_a_fork_upload_only_what_changed() {
    let (world, mut bytes) = (World::default(), noise(1, 9 << 20));
    let (_, original) = world.hold("original").await;
    original.save(files(&bytes)).await.unwrap();
    let whole = world.chunk_bytes().await;
    assert!(whole.abs_diff(9 << 20) < 16 << 10, "{whole}");

    bytes.insert(3 << 20, 0);
    original.save(files(&bytes)).await.unwrap();
    let edited = world.chunk_bytes().await;
    assert!((1..1 << 20).contains(&(edited - whole)), "{}", edited - whole);

    world.hold("fork").await.1.save(fork_of("original", &bytes)).await.unwrap();
    assert_eq!(world.chunk_bytes().await, edited);
    original.delete().await.unwrap();
    assert_eq!(collect(&world.bucket()).await.unwrap().deleted, 1);
    assert!(world.has("fork", &bytes).await && world.objects("pins").await.is_empty());
}

#[tokio::test]
async fn small_files_need_no_chunk() {
    let world = World::default();
    for bytes in [&b""[..], b"hello"] {
        world.hold("small").await.1.save(files(bytes)).await.unwrap();
        assert!(world.has("small", bytes).await && world.objects("chunks").await.is_empty());
    }
}

#[tokio::test]
async fn a_node_that_has_lost_a_record_cannot_write_it() {
    let world = World::default();
    let (_, zombie) = world.hold("it").await;
    zombie.save(files(b"first")).await.unwrap();
    let (_, heir) = world.hold("it").await;
    assert_eq!(heir.interruption(), Some(Interruption::Lost));
    assert!(matches!(zombie.save(files(b"stale")).await, Err(Error::Fenced(_))));
    assert!(matches!(zombie.locate().await, Err(Error::Fenced(_))));
    assert!(zombie.delete().await.is_err());
    assert!(world.has("it", b"first").await);
}

#[tokio::test]
async fn a_write_that_seemed_to_fail_does_no_harm_whenever_it_lands() {
    let [first, second] = [1, 2].map(|seed| noise(seed, SMALL));
    for (fault, lands_first) in [(Fault::LostReply, false), (Fault::Delayed, true), (Fault::Delayed, false)] {
        let world = World::default();
        let (link, handle) = world.hold("it").await;
        link.inject(fault);
        assert!(matches!(handle.save(files(&first)).await, Err(Error::Store(_))));
        collect(&world.bucket()).await.unwrap();
        if lands_first {
            assert!(link.deliver().await && world.has("it", &first).await);
        }
        handle.save(files(&second)).await.unwrap();
        if matches!(fault, Fault::Delayed) && !lands_first {
            assert!(!link.deliver().await);
        }
        assert_eq!(collect(&world.bucket()).await.unwrap().kept, 1);
        assert!(world.has("it", &second).await, "{fault:?}");
    }
}

#[tokio::test]
async fn a_write_that_collides_with_its_own_retry_succeeds() {
    let world = World::default();
    let (link, handle) = world.hold("it").await;
    for bytes in [b"one", b"two"] {
        link.inject(Fault::Repeated);
        handle.save(files(bytes)).await.unwrap();
        assert!(world.has("it", bytes).await);
    }
}

/// The files go back to what they were, so a save needs again the bytes of a chunk that is garbage.
#[tokio::test]
async fn a_save_survives_a_collection_at_any_point() {
    let [old, new] = [1, 2].map(|seed| noise(seed, SMALL));
    for (saver_steps, collector_steps) in (0..3).flat_map(|i| (0..11).map(move |j| (i, j))) {
        let world = World::default();
        let (link, handle) = world.hold("it").await;
        handle.save(files(&old)).await.unwrap();
        handle.save(files(&new)).await.unwrap();
        let collector = world.link();
        let bucket = collector.bucket();
        let (mut save, mut collection) = (pin!(handle.save(files(&old))), pin!(collect(&bucket)));
        let saved = link.step(saver_steps, save.as_mut()).await;
        let collected = collector.step(collector_steps, collection.as_mut()).await;
        assert!(collected.is_some() || collector_steps < 10);
        finish(saved, save).await.unwrap();
        finish(collected, collection).await.unwrap();
        assert!(world.has("it", &old).await, "{saver_steps} {collector_steps}");
    }
}

/// The original is deleted while it is being forked, and perhaps a second collection overtakes the first.
#[tokio::test]
async fn a_fork_survives_collections_at_any_point() {
    let bytes = noise(1, SMALL);
    let orders = (0..5).flat_map(|i| (0..12).flat_map(move |j| [(i, j, false), (i, j, true)]));
    for order @ (fork_steps, collector_steps, is_overtaken) in orders {
        let world = World::default();
        let ((link, fork), (_, original)) = (world.hold("a-fork").await, world.hold("original").await);
        original.save(files(&bytes)).await.unwrap();
        let collector = world.link();
        let bucket = collector.bucket();
        let (mut save, mut collection) =
            (pin!(fork.save(fork_of("original", &bytes))), pin!(collect(&bucket)));
        let collected = collector.step(collector_steps, collection.as_mut()).await;
        let saved = link.step(fork_steps, save.as_mut()).await;
        assert!(saved.is_some() || fork_steps < 4);
        original.delete().await.unwrap();
        if is_overtaken {
            collect(&world.bucket()).await.unwrap();
        }
        assert!(matches!(finish(collected, collection).await, Ok(_) | Err(Error::Superseded)));
        finish(saved, save).await.unwrap();
        assert!(world.has("a-fork", &bytes).await, "{order:?}");
    }
}

async fn finish<T>(outcome: Option<T>, work: impl Future<Output = T>) -> T {
    if let Some(outcome) = outcome { outcome } else { work.await }
}

#[tokio::test]
async fn damage_is_reported_and_stops_a_collection() {
    let world = World::default();
    for (name, seed) in [("one", 1), ("two", 2)] {
        world.hold(name).await.1.save(files(&noise(seed, SMALL))).await.unwrap();
    }
    let chunks = world.objects("chunks").await;
    world.0.rename(&chunks[0].location, &chunks[1].location).await.unwrap();
    let errors = format!("{} {}", world.read("one").await.unwrap_err(), world.read("two").await.unwrap_err());
    assert!(errors.contains("it is missing") && errors.contains("its digest does not match"), "{errors}");

    world.0.put(&"records/one".into(), "{".into()).await.unwrap();
    world.0.put(&"records/two".into(), "{".into()).await.unwrap();
    assert!(matches!(collect(&world.bucket()).await, Err(Error::Damaged { .. })));
    assert_eq!(world.objects("chunks").await.len(), 1);
}

#[tokio::test]
async fn a_record_is_released_only_without_handles() {
    let node = Node::join(World::default().bucket(), Role::Alone, LEASE_TIME).await.unwrap();
    let handle = node.handle("it");
    handle.hold().await.unwrap();
    handle.set_interruption(Some(Interruption::Stopped));
    node.release_unused().await;
    assert_eq!(node.held(), 1);
    drop(handle);
    node.release_unused().await;
    assert_eq!(node.held(), 0);

    let heir = Node::join(node.bucket().clone(), Role::Visitor, LEASE_TIME).await.unwrap().handle("it");
    heir.hold().await.unwrap();
    assert_eq!(heir.interruption(), Some(Interruption::Stopped));
}
