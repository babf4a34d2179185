SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.noticebar_count_delete() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN INSERT INTO noticebar_unread_counts (user_id, unread) SELECT user_id, sum(step) FROM (SELECT user_id, -1 AS step FROM OLD_rows WHERE state = 'unread' AND in_app) AS counted GROUP BY user_id HAVING sum(step) <> 0 ON CONFLICT (user_id) DO UPDATE SET unread = noticebar_unread_counts.unread + excluded.unread; RETURN NULL; END $$;
CREATE FUNCTION public.noticebar_count_insert() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN INSERT INTO noticebar_unread_counts (user_id, unread) SELECT user_id, sum(step) FROM (SELECT user_id, 1 AS step FROM NEW_rows WHERE state = 'unread' AND in_app) AS counted GROUP BY user_id HAVING sum(step) <> 0 ON CONFLICT (user_id) DO UPDATE SET unread = noticebar_unread_counts.unread + excluded.unread; RETURN NULL; END $$;
CREATE FUNCTION public.noticebar_count_update() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN INSERT INTO noticebar_unread_counts (user_id, unread) SELECT user_id, sum(step) FROM (SELECT user_id, 1 AS step FROM NEW_rows WHERE state = 'unread' AND in_app UNION ALL SELECT user_id, -1 AS step FROM OLD_rows WHERE state = 'unread' AND in_app) AS counted GROUP BY user_id HAVING sum(step) <> 0 ON CONFLICT (user_id) DO UPDATE SET unread = noticebar_unread_counts.unread + excluded.unread; RETURN NULL; END $$;
CREATE FUNCTION public.noticebar_delete_actors() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN DELETE FROM noticebar_actors WHERE notice_id = OLD.id; RETURN NULL; END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.noticebar_actors (
    notice_id character varying(24) NOT NULL,
    actor_id character varying(255) NOT NULL,
    user_id character varying(255) NOT NULL,
    name character varying(255) NOT NULL,
    events bigint NOT NULL,
    first_version bigint NOT NULL,
    last_version bigint NOT NULL
);
CREATE TABLE public.noticebar_addresses (
    user_id character varying(255) NOT NULL,
    channel character varying(64) NOT NULL,
    address character varying(255) NOT NULL
);
CREATE TABLE public.noticebar_api_keys (
    id character varying(24) NOT NULL,
    name character varying(255) NOT NULL,
    scope character varying(16) NOT NULL,
    prefix character varying(16) NOT NULL,
    digest character varying(64) NOT NULL,
    created_at bigint NOT NULL,
    last_used_at bigint,
    revoked_at bigint
);
CREATE TABLE public.noticebar_available_channels (
    name character varying(64) NOT NULL,
    set_up_at bigint NOT NULL,
    announced_at bigint NOT NULL
);
CREATE TABLE public.noticebar_broadcast_dismissals (
    user_id character varying(255) NOT NULL,
    broadcast_id character varying(24) NOT NULL,
    showing integer NOT NULL
);
CREATE TABLE public.noticebar_broadcasts (
    id character varying(24) NOT NULL,
    title text NOT NULL,
    message text NOT NULL,
    level character varying(16) NOT NULL,
    audience character varying(16) NOT NULL,
    dismissible boolean NOT NULL,
    draft boolean NOT NULL,
    starts_at bigint,
    ends_at bigint,
    work_starts_at bigint,
    work_ends_at bigint,
    gone_at bigint NOT NULL,
    timezone character varying(64),
    generation integer NOT NULL,
    version integer NOT NULL,
    serial bigint NOT NULL,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    key character varying(255),
    tags text,
    paths text,
    translations text
);
CREATE TABLE public.noticebar_channels (
    name character varying(255) NOT NULL,
    trouble text,
    trouble_since bigint,
    next_try_at bigint,
    paused boolean NOT NULL
);
CREATE TABLE public.noticebar_choices (
    user_id character varying(255) NOT NULL,
    category character varying(255) NOT NULL,
    channel character varying(64) NOT NULL,
    enabled boolean,
    cadence character varying(16),
    version bigint NOT NULL
);
CREATE TABLE public.noticebar_counters (
    metric character varying(255) NOT NULL,
    label character varying(255) NOT NULL,
    total bigint NOT NULL
);
CREATE TABLE public.noticebar_daily_totals (
    day date NOT NULL,
    kind character varying(255) NOT NULL,
    channel character varying(64) NOT NULL,
    figure character varying(16) NOT NULL,
    total bigint NOT NULL
);
CREATE TABLE public.noticebar_deliveries (
    notice_id character varying(24) NOT NULL,
    channel character varying(64) NOT NULL,
    user_id character varying(255) NOT NULL,
    state character varying(16) NOT NULL,
    due_at bigint,
    digest_id character varying(24),
    rendered_fingerprint character varying(64),
    sent_at bigint,
    sent_fingerprint character varying(64),
    changed_at bigint NOT NULL,
    has_news boolean DEFAULT false NOT NULL
);
CREATE TABLE public.noticebar_digests (
    id character varying(24) NOT NULL,
    user_id character varying(255) NOT NULL,
    channel character varying(64) NOT NULL,
    cadence character varying(16) NOT NULL,
    period character varying(10),
    stage character varying(16) NOT NULL,
    scheduled_at bigint NOT NULL,
    waiting_since bigint NOT NULL,
    due_at bigint,
    report text,
    changed_at bigint NOT NULL
);
CREATE TABLE public.noticebar_events (
    user_id character varying(255) NOT NULL,
    dedupe_key character varying(255) NOT NULL,
    notice_id character varying(24),
    at bigint NOT NULL
);
CREATE TABLE public.noticebar_feed (
    topic bigint NOT NULL,
    version bigint NOT NULL,
    disconnects bigint NOT NULL,
    mark bigint NOT NULL
);
CREATE TABLE public.noticebar_heartbeats (
    job character varying(255) NOT NULL,
    well_until bigint NOT NULL
);
CREATE TABLE public.noticebar_history (
    serial bigint NOT NULL,
    at bigint NOT NULL,
    user_id character varying(255) NOT NULL,
    notice_id character varying(24),
    kind character varying(255),
    key character varying(255),
    group_key character varying(255),
    dedupe_key character varying(255),
    outcome character varying(32) NOT NULL,
    reason text,
    channel character varying(64),
    count bigint
);
CREATE TABLE public.noticebar_history_readers (
    name character varying(64) NOT NULL,
    "position" bigint NOT NULL,
    gaps text NOT NULL,
    read_at bigint NOT NULL
);
CREATE SEQUENCE public.noticebar_history_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.noticebar_history_serial_seq OWNED BY public.noticebar_history.serial;
CREATE TABLE public.noticebar_languages (
    user_id character varying(255) NOT NULL,
    chosen character varying(35),
    seen character varying(35)
);
CREATE TABLE public.noticebar_muted_groups (
    user_id character varying(255) NOT NULL,
    group_key character varying(255) NOT NULL,
    label character varying(255)
);
CREATE TABLE public.noticebar_notices (
    serial bigint NOT NULL,
    id character varying(24) NOT NULL,
    user_id character varying(255) NOT NULL,
    state character varying(16) NOT NULL,
    version bigint NOT NULL,
    kind character varying(255) NOT NULL,
    category character varying(255) NOT NULL,
    priority smallint NOT NULL,
    origin character varying(16) NOT NULL,
    in_app boolean NOT NULL,
    count bigint NOT NULL,
    key character varying(255),
    group_key character varying(255),
    open_group character varying(255),
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    expires_at bigint,
    snoozed_until bigint,
    settled_at bigint,
    news_at bigint,
    data text,
    earlier_1 text,
    earlier_2 text,
    earlier_3 text,
    earlier_4 text,
    undo text,
    undo_until bigint,
    may_send boolean DEFAULT false NOT NULL,
    actors text,
    actor_count bigint DEFAULT '0'::bigint NOT NULL,
    actor_mark bigint
);
CREATE SEQUENCE public.noticebar_notices_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.noticebar_notices_serial_seq OWNED BY public.noticebar_notices.serial;
CREATE TABLE public.noticebar_outbox (
    id character varying(24) NOT NULL,
    user_id character varying(255) NOT NULL,
    purpose character varying(255) NOT NULL,
    state character varying(16) NOT NULL,
    address character varying(320),
    content text,
    queued_at bigint NOT NULL,
    due_at bigint,
    claim character varying(24),
    attempts integer NOT NULL,
    attempted_at bigint,
    answer text,
    channel character varying(255) DEFAULT 'email'::character varying NOT NULL,
    failure character varying(16),
    is_own_fault boolean DEFAULT false NOT NULL
);
CREATE TABLE public.noticebar_processes (
    id character varying(24) NOT NULL,
    sockets integer NOT NULL,
    alive_until bigint NOT NULL
);
CREATE TABLE public.noticebar_profiles (
    user_id character varying(255) NOT NULL,
    email character varying(320),
    name character varying(255),
    timezone character varying(64),
    digest_hour integer,
    quiet_from integer,
    quiet_until integer
);
CREATE TABLE public.noticebar_push_devices (
    id character varying(24) NOT NULL,
    user_id character varying(255) NOT NULL,
    endpoint text NOT NULL,
    endpoint_hash character varying(64) NOT NULL,
    p256dh character varying(255) NOT NULL,
    auth character varying(255) NOT NULL,
    site character varying(255) NOT NULL,
    browser character varying(255),
    system character varying(255),
    created_at bigint NOT NULL,
    seen_at bigint NOT NULL,
    paused_until bigint
);
CREATE TABLE public.noticebar_push_keys (
    id integer NOT NULL,
    private_pem text NOT NULL,
    public_pem text NOT NULL,
    public_key character varying(255) NOT NULL
);
CREATE TABLE public.noticebar_push_receipts (
    user_id character varying(255) NOT NULL,
    message character varying(255) NOT NULL,
    device_id character varying(24) NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.noticebar_queue (
    serial bigint NOT NULL,
    id character varying(24) NOT NULL,
    command text NOT NULL,
    key character varying(255),
    users_listed boolean DEFAULT false NOT NULL,
    failures bigint DEFAULT '0'::bigint NOT NULL,
    error text,
    failing_since bigint,
    retry_at bigint,
    set_aside_at bigint,
    awaited boolean DEFAULT false NOT NULL,
    steps bigint DEFAULT '0'::bigint NOT NULL
);
CREATE TABLE public.noticebar_queue_results (
    serial bigint NOT NULL,
    command_id character varying(24) NOT NULL,
    topic bigint NOT NULL,
    result text NOT NULL
);
CREATE SEQUENCE public.noticebar_queue_results_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.noticebar_queue_results_serial_seq OWNED BY public.noticebar_queue_results.serial;
CREATE SEQUENCE public.noticebar_queue_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.noticebar_queue_serial_seq OWNED BY public.noticebar_queue.serial;
CREATE TABLE public.noticebar_queue_users (
    command_id character varying(24) NOT NULL,
    recipient_id character varying(255) NOT NULL
);
CREATE TABLE public.noticebar_scheduled (
    serial bigint NOT NULL,
    user_id character varying(255) NOT NULL,
    call_id character varying(24) NOT NULL,
    due_at bigint NOT NULL,
    kind character varying(255) NOT NULL,
    key character varying(255),
    group_key character varying(255),
    dedupe_key character varying(255),
    actor_id character varying(255),
    actor_name character varying(255),
    event text NOT NULL
);
CREATE SEQUENCE public.noticebar_scheduled_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.noticebar_scheduled_serial_seq OWNED BY public.noticebar_scheduled.serial;
CREATE TABLE public.noticebar_secret (
    id integer NOT NULL,
    fingerprint character varying(255) NOT NULL
);
CREATE TABLE public.noticebar_sent_forms (
    id character varying(64) NOT NULL,
    answer text,
    expires_at bigint NOT NULL
);
CREATE TABLE public.noticebar_site_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.noticebar_unread_counts (
    user_id character varying(255) NOT NULL,
    unread bigint NOT NULL
);
CREATE TABLE public.noticebar_used_kinds (
    kind character varying(255) NOT NULL
);
CREATE TABLE public.noticebar_user_tags (
    user_id character varying(255) NOT NULL,
    tag character varying(255) NOT NULL
);
CREATE TABLE public.noticebar_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.site_attempts (
    subject_digest character varying(64) NOT NULL,
    count integer NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.site_invites (
    id character varying(24) NOT NULL,
    project_id character varying(24) NOT NULL,
    email character varying(255) NOT NULL,
    expires_at bigint NOT NULL,
    answer character varying(16)
);
CREATE TABLE public.site_links (
    token_digest character varying(64) NOT NULL,
    user_id character varying(255),
    expires_at bigint NOT NULL
);
CREATE TABLE public.site_lock (
    name character varying(16) NOT NULL
);
CREATE TABLE public.site_members (
    project_id character varying(24) NOT NULL,
    user_id character varying(255) NOT NULL,
    joined_at bigint NOT NULL
);
CREATE TABLE public.site_projects (
    id character varying(24) NOT NULL,
    name character varying(255) NOT NULL,
    owner_id character varying(255) NOT NULL,
    updated_at bigint NOT NULL
);
CREATE TABLE public.site_sign_ins (
    token_digest character varying(64) NOT NULL,
    user_id character varying(255) NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.site_users (
    id character varying(255) NOT NULL,
    email character varying(255) NOT NULL,
    name character varying(255) NOT NULL,
    password_hash text,
    is_admin boolean NOT NULL,
    created_at bigint NOT NULL
);
ALTER TABLE ONLY public.noticebar_history ALTER COLUMN serial SET DEFAULT nextval('public.noticebar_history_serial_seq'::regclass);
ALTER TABLE ONLY public.noticebar_notices ALTER COLUMN serial SET DEFAULT nextval('public.noticebar_notices_serial_seq'::regclass);
ALTER TABLE ONLY public.noticebar_queue ALTER COLUMN serial SET DEFAULT nextval('public.noticebar_queue_serial_seq'::regclass);
ALTER TABLE ONLY public.noticebar_queue_results ALTER COLUMN serial SET DEFAULT nextval('public.noticebar_queue_results_serial_seq'::regclass);
ALTER TABLE ONLY public.noticebar_scheduled ALTER COLUMN serial SET DEFAULT nextval('public.noticebar_scheduled_serial_seq'::regclass);
INSERT INTO public.noticebar_actors VALUES ('6b3636da04e071f4afcc3cb0', 'grace', 'ada', 'Grace', 1, 1799150400000002, 1799150400000002);
INSERT INTO public.noticebar_api_keys VALUES ('6b3636da576941eba0d170a8', 'Cron', 'full', 'nb_000000', '5d6c8f62136896df4f6214394beca676fded6786cafcecf2468f905a21a64fb9', 1799150400000000, NULL, NULL);
INSERT INTO public.noticebar_available_channels VALUES ('email', 1799150400000000, 1799150400000000);
INSERT INTO public.noticebar_available_channels VALUES ('push', 1799150400000000, 1799150400000000);
INSERT INTO public.noticebar_broadcast_dismissals VALUES ('grace', '6b3636dae3ba7a3b539fbcc2', 0);
INSERT INTO public.noticebar_broadcasts VALUES ('6b3636dae3ba7a3b539fbcc2', 'Upgrade', '*Soon*', 'maintenance', 'users', true, false, 1799150400000000, NULL, 1799323200000000, 1799409600000000, 1799409600000000, NULL, 0, 1, 1799150400000000, 1799150400000000, 1799150400000000, NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_broadcasts VALUES ('6b3636da4ffef6b83e37576d', 'Not yet', '', 'info', 'users', true, true, NULL, NULL, NULL, NULL, 253370764800000000, NULL, 0, 1, 1799150400000001, 1799150400000000, 1799150400000000, NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_channels VALUES ('email', NULL, NULL, NULL, false);
INSERT INTO public.noticebar_choices VALUES ('ada', 'general', 'email', true, 'weekly', 1799150400000004);
INSERT INTO public.noticebar_choices VALUES ('grace', 'general', 'email', true, 'immediate', 1799150400000004);
INSERT INTO public.noticebar_choices VALUES ('admin', 'general', 'email', true, 'immediate', 1799150400000001);
INSERT INTO public.noticebar_deliveries VALUES ('6b3636da454dd23dd63f0aab', 'email', 'ada', 'waiting', 1799236800000000, NULL, NULL, NULL, NULL, 1799150400000000, false);
INSERT INTO public.noticebar_deliveries VALUES ('6b3636da04e071f4afcc3cb0', 'email', 'ada', 'held', NULL, '6b3636da66a2861e6946885b', NULL, NULL, NULL, 1799150400000000, false);
INSERT INTO public.noticebar_deliveries VALUES ('6b3636dacf04619230c0aa70', 'email', 'ada', 'held', NULL, '6b3636da7cb4a190a765f6df', NULL, NULL, NULL, 1799150400000000, false);
INSERT INTO public.noticebar_deliveries VALUES ('6b3636dac45512b1885c2ae7', 'email', 'ada', 'held', NULL, '6b3636da7cb4a190a765f6df', NULL, NULL, NULL, 1799150400000000, false);
INSERT INTO public.noticebar_deliveries VALUES ('6b3636da84363807bfd13528', 'email', 'admin', 'held', NULL, '6b3636da954169b74cb8da9c', '37c187034856b56f2bfff3af5b0de882d3e40cb9af1a55cc4438f7b6d74b5fec', NULL, NULL, 1799150400000000, false);
INSERT INTO public.noticebar_deliveries VALUES ('6b3636da550d5b105d63050c', 'email', 'grace', 'sent', NULL, NULL, NULL, 1799150580000000, '2b6fe28797bb79ec3e66b4d3e75832b0b56244ee3dca2b015a58717774828d5c', 1799150580000000, false);
INSERT INTO public.noticebar_digests VALUES ('6b3636da66a2861e6946885b', 'ada', 'email', 'daily', '2027-01-06', 'planned', 1799222400000000, 1799222400000000, 1799222400000000, NULL, 1799150400000000);
INSERT INTO public.noticebar_digests VALUES ('6b3636da7cb4a190a765f6df', 'ada', 'email', 'weekly', '2027-01-11', 'planned', 1799654400000000, 1799654400000000, 1799654400000000, NULL, 1799150400000000);
INSERT INTO public.noticebar_digests VALUES ('6b3636da954169b74cb8da9c', 'admin', 'email', 'immediate', NULL, 'queued', 1799150520000000, 1799150400000000, NULL, NULL, 1799150580000000);
INSERT INTO public.noticebar_digests VALUES ('6b3636dad5c6a68d487e7751', 'grace', 'email', 'immediate', NULL, 'sent', 1799150520000000, 1799150400000000, NULL, '["sent_in",{"purpose":"immediate mail","id":"6b3636dad5c6a68d487e7751"}]', 1799150580000000);
INSERT INTO public.noticebar_events VALUES ('ada', 'reply-0', '6b3636dac45512b1885c2ae7', 1799150400000000);
INSERT INTO public.noticebar_events VALUES ('ada', 'reply-1', '6b3636dac45512b1885c2ae7', 1799150400000000);
INSERT INTO public.noticebar_events VALUES ('ada', 'reply-2', '6b3636dac45512b1885c2ae7', 1799150400000000);
INSERT INTO public.noticebar_events VALUES ('ada', 'reply-3', '6b3636dac45512b1885c2ae7', 1799150400000000);
INSERT INTO public.noticebar_events VALUES ('ada', 'reply-4', '6b3636dac45512b1885c2ae7', 1799150400000000);
INSERT INTO public.noticebar_events VALUES ('ada', 'reply-5', '6b3636dac45512b1885c2ae7', 1799150400000000);
INSERT INTO public.noticebar_events VALUES ('ada', 'reply-6', '6b3636dac45512b1885c2ae7', 1799150400000000);
INSERT INTO public.noticebar_feed VALUES (1562989052550317351, 1799150400000021, 0, 757);
INSERT INTO public.noticebar_feed VALUES (0, 1799150400000001, 0, 760);
INSERT INTO public.noticebar_feed VALUES (-314661378529106987, 1799150400000005, 0, 762);
INSERT INTO public.noticebar_feed VALUES (-2638875026948657985, 1799150400000002, 0, 764);
INSERT INTO public.noticebar_history VALUES (1, 1799150400000000, 'ada', '6b3636da04e071f4afcc3cb0', 'notification_project_invite', 'project-invite-6b3636da3912f0c89aaf151d', NULL, NULL, 'created', NULL, NULL, NULL);
INSERT INTO public.noticebar_history VALUES (2, 1799150400000000, 'ada', '6b3636dacf04619230c0aa70', 'message', 'export', NULL, NULL, 'created', NULL, NULL, NULL);
INSERT INTO public.noticebar_history VALUES (3, 1799150400000000, 'ada', '6b3636dac45512b1885c2ae7', 'message', NULL, 'replies', 'reply-0', 'created', NULL, NULL, NULL);
INSERT INTO public.noticebar_history VALUES (4, 1799150400000000, 'ada', '6b3636dac45512b1885c2ae7', 'message', NULL, 'replies', 'reply-1', 'collapsed', NULL, NULL, 2);
INSERT INTO public.noticebar_history VALUES (5, 1799150400000000, 'ada', '6b3636dac45512b1885c2ae7', 'message', NULL, 'replies', 'reply-2', 'collapsed', NULL, NULL, 3);
INSERT INTO public.noticebar_history VALUES (6, 1799150400000000, 'ada', '6b3636dac45512b1885c2ae7', 'message', NULL, 'replies', 'reply-3', 'collapsed', NULL, NULL, 4);
INSERT INTO public.noticebar_history VALUES (7, 1799150400000000, 'ada', '6b3636dac45512b1885c2ae7', 'message', NULL, 'replies', 'reply-4', 'collapsed', NULL, NULL, 5);
INSERT INTO public.noticebar_history VALUES (8, 1799150400000000, 'ada', '6b3636dac45512b1885c2ae7', 'message', NULL, 'replies', 'reply-5', 'collapsed', NULL, NULL, 6);
INSERT INTO public.noticebar_history VALUES (9, 1799150400000000, 'ada', '6b3636dac45512b1885c2ae7', 'message', NULL, 'replies', 'reply-6', 'collapsed', NULL, NULL, 7);
INSERT INTO public.noticebar_history VALUES (10, 1799150400000000, 'ada', '6b3636da195a449809256f5f', 'message', NULL, NULL, NULL, 'created', NULL, NULL, NULL);
INSERT INTO public.noticebar_history VALUES (11, 1799150400000000, 'ada', '6b3636da195a449809256f5f', 'message', NULL, NULL, NULL, 'read', NULL, NULL, 1);
INSERT INTO public.noticebar_history VALUES (12, 1799150400000000, 'ada', '6b3636daeead0bae8216684f', 'message', 'welcome', NULL, NULL, 'created', NULL, NULL, NULL);
INSERT INTO public.noticebar_history VALUES (13, 1799150400000000, 'ada', '6b3636daeead0bae8216684f', 'message', 'welcome', NULL, NULL, 'dismissed', NULL, NULL, 1);
INSERT INTO public.noticebar_history VALUES (14, 1799150400000000, 'ada', '6b3636da454dd23dd63f0aab', 'message', NULL, NULL, NULL, 'created', NULL, NULL, NULL);
INSERT INTO public.noticebar_history VALUES (15, 1799150400000000, 'ada', '6b3636da454dd23dd63f0aab', 'message', NULL, NULL, NULL, 'snoozed', NULL, NULL, NULL);
INSERT INTO public.noticebar_history VALUES (16, 1799150400000000, 'ada', '6b3636da07bc817bc45f50c0', 'message', 'unlinked', NULL, NULL, 'created', NULL, NULL, NULL);
INSERT INTO public.noticebar_history VALUES (17, 1799150400000000, 'ada', '6b3636da07bc817bc45f50c0', 'message', 'unlinked', NULL, NULL, 'resolved', NULL, NULL, 1);
INSERT INTO public.noticebar_history VALUES (18, 1799150400000000, 'grace', '6b3636da550d5b105d63050c', 'message', NULL, NULL, NULL, 'created', NULL, NULL, NULL);
INSERT INTO public.noticebar_history VALUES (19, 1799150400000000, 'admin', '6b3636da84363807bfd13528', 'message', NULL, NULL, NULL, 'created', NULL, NULL, NULL);
INSERT INTO public.noticebar_history VALUES (20, 1799150580000000, 'admin', '6b3636da84363807bfd13528', 'message', NULL, NULL, NULL, 'mail_deferred', '["not_taken",{"purpose":"immediate mail","id":"6b3636da954169b74cb8da9c","answer":"451 Try later"}]', 'email', NULL);
INSERT INTO public.noticebar_history VALUES (21, 1799150580000000, 'grace', '6b3636da550d5b105d63050c', 'message', NULL, NULL, NULL, 'mailed', '["sent_in",{"purpose":"immediate mail","id":"6b3636dad5c6a68d487e7751"}]', 'email', NULL);
INSERT INTO public.noticebar_muted_groups VALUES ('ada', 'noisy', 'A noisy thread');
INSERT INTO public.noticebar_notices VALUES (1, '6b3636da04e071f4afcc3cb0', 'ada', 'unread', 1799150400000002, 'notification_project_invite', 'invitations', 2, 'app', true, 1, 'project-invite-6b3636da3912f0c89aaf151d', NULL, NULL, 1799150400000000, 1799150400000000, 1801742400000000, NULL, NULL, NULL, '{"userName":"Grace","projectName":"Field notes","projectId":"6b3636da878a8743c9e2735c","token":"nb_6b3636da3912f0c89aaf151d"}', NULL, NULL, NULL, NULL, NULL, NULL, true, '[["grace", "Grace", 1799150400000002]]', 1, 1799150400000002);
INSERT INTO public.noticebar_notices VALUES (10, '6b3636da195a449809256f5f', 'ada', 'read', 1799150400000014, 'message', 'general', 1, 'app', true, 1, NULL, NULL, NULL, 1799150400000000, 1799150400000000, NULL, NULL, 1799150400000000, NULL, '{"title":"Read"}', NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL);
INSERT INTO public.noticebar_notices VALUES (11, '6b3636daeead0bae8216684f', 'ada', 'dismissed', 1799150400000016, 'message', 'general', 1, 'app', true, 1, 'welcome', NULL, NULL, 1799150400000000, 1799150400000000, NULL, NULL, 1799150400000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL);
INSERT INTO public.noticebar_notices VALUES (13, '6b3636da07bc817bc45f50c0', 'ada', 'resolved', 1799150400000020, 'message', 'general', 1, 'app', true, 1, 'unlinked', NULL, NULL, 1799150400000000, 1799150400000000, NULL, NULL, 1799150400000000, NULL, '{"title":"Resolved"}', NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL);
INSERT INTO public.noticebar_notices VALUES (2, '6b3636dacf04619230c0aa70', 'ada', 'unread', 1799150400000006, 'message', 'general', 1, 'app', true, 1, 'export', NULL, NULL, 1799150400000000, 1799150400000000, 1799928000000000, NULL, NULL, NULL, '{"title":"Zoë''s export 🦉","z":[1,2.5,null],"a":{"nul":"\u0000"}}', NULL, NULL, NULL, NULL, NULL, NULL, true, NULL, 0, NULL);
INSERT INTO public.noticebar_notices VALUES (3, '6b3636dac45512b1885c2ae7', 'ada', 'unread', 1799150400000013, 'message', 'general', 1, 'app', true, 7, NULL, 'replies', 'b994278263e7906e3925654120c01d34c283e039057558e2b618756d0604b5a9', 1799150400000000, 1799150400000000, NULL, NULL, NULL, NULL, '{"title":"Reply 6"}', '[1799150400000000,{"title":"Reply 5"}]', '[1799150400000000,{"title":"Reply 4"}]', '[1799150400000000,{"title":"Reply 3"}]', '[1799150400000000,{"title":"Reply 2"}]', NULL, NULL, true, NULL, 0, NULL);
INSERT INTO public.noticebar_notices VALUES (12, '6b3636da454dd23dd63f0aab', 'ada', 'unread', 1799150400000018, 'message', 'general', 1, 'app', true, 1, NULL, NULL, NULL, 1799150400000000, 1799150400000000, NULL, 1799236800000000, NULL, NULL, '{"title":"Snoozed"}', NULL, NULL, NULL, NULL, NULL, NULL, true, NULL, 0, NULL);
INSERT INTO public.noticebar_notices VALUES (14, '6b3636da550d5b105d63050c', 'grace', 'unread', 1799150400000005, 'message', 'general', 1, 'app', true, 1, NULL, NULL, NULL, 1799150400000000, 1799150400000000, NULL, NULL, NULL, NULL, '{"title":"For grace"}', NULL, NULL, NULL, NULL, NULL, NULL, true, NULL, 0, NULL);
INSERT INTO public.noticebar_notices VALUES (15, '6b3636da84363807bfd13528', 'admin', 'unread', 1799150400000002, 'message', 'general', 1, 'app', true, 1, NULL, NULL, NULL, 1799150400000000, 1799150400000000, NULL, NULL, NULL, NULL, '{"title":"For admin"}', NULL, NULL, NULL, NULL, NULL, NULL, true, NULL, 0, NULL);
INSERT INTO public.noticebar_outbox VALUES ('6b3636dad5c6a68d487e7751', 'grace', 'immediate mail', 'sent', 'grace@example.org', NULL, 1799150580000000, NULL, NULL, 1, 1799150580000000, '250 Kept', 'email', NULL, false);
INSERT INTO public.noticebar_outbox VALUES ('6b3636da954169b74cb8da9c', 'admin', 'immediate mail', 'waiting', 'admin@example.org', NULL, 1799150580000000, 1799150640000000, NULL, 1, 1799150580000000, '451 Try later', 'email', 'Deferred', true);
INSERT INTO public.noticebar_profiles VALUES ('ada', NULL, NULL, 'Europe/Paris', 9, 22, 7);
INSERT INTO public.noticebar_queue VALUES (2, '6b3636db642d047a4294a67f', '{"kind": "message", "data": {"title": "Left in the queue"}, "key": null, "force": false, "dedupe_key": null, "group_key": null, "expires_at": null, "send_at": null, "actor": null, "origin": "app", "always_store": false, "use_channels": true, "keep_expiry": false, "command": "notify", "user_ids": []}', NULL, true, 0, NULL, NULL, NULL, NULL, false, 0);
INSERT INTO public.noticebar_queue_users VALUES ('6b3636db642d047a4294a67f', 'ada');
INSERT INTO public.noticebar_secret VALUES (1, 'scrypt:32768:8:1$eYqxM5jBy5iNLnNF$1c9595111df53228259143fd95dc81fee209b3d58c3f57916ee15fd76e9d8a4ffdc4348d8dc5bac4bc20e976a8f88e42b1fbc726b50db13cdc4a579537673d70');
INSERT INTO public.noticebar_site_version VALUES ('0002');
INSERT INTO public.noticebar_unread_counts VALUES ('ada', 4);
INSERT INTO public.noticebar_unread_counts VALUES ('grace', 1);
INSERT INTO public.noticebar_unread_counts VALUES ('admin', 1);
INSERT INTO public.noticebar_used_kinds VALUES ('notification_project_invite');
INSERT INTO public.noticebar_version VALUES ('0019');
INSERT INTO public.site_invites VALUES ('6b3636da3912f0c89aaf151d', '6b3636da878a8743c9e2735c', 'ada@example.org', 1801742400000000, NULL);
INSERT INTO public.site_lock VALUES ('site');
INSERT INTO public.site_members VALUES ('6b3636da9f3cca73d864e1b3', 'ada', 1799150400000000);
INSERT INTO public.site_members VALUES ('6b3636da878a8743c9e2735c', 'grace', 1799150400000000);
INSERT INTO public.site_projects VALUES ('6b3636da9f3cca73d864e1b3', 'Thesis', 'ada', 1799150400000000);
INSERT INTO public.site_projects VALUES ('6b3636da878a8743c9e2735c', 'Field notes', 'grace', 1799150400000000);
INSERT INTO public.site_users VALUES ('ada', 'ada@example.org', 'Ada', 'scrypt:32768:8:1$37vLMqHV52dhWDX4$b30778ef669515b910c0b9f26cf6e97875a61d7dcd8ae90f18383e447e79d62f4c8a2a10e197b1e900f99c0d4e10f2b55c0445ac370ba9a5629d83250133f775', false, 1799150400000000);
INSERT INTO public.site_users VALUES ('grace', 'grace@example.org', 'Grace', 'scrypt:32768:8:1$uOzUeiV4BC6qXcwV$c34d7f850c4df476e4d0c514eaa63b4325b20f2c196ef5d2c9614afde01098e6ef7a36b05940fb9f51824c88ee9acef48f54975d3bda2663a16ad77922caa9f2', false, 1799150400000000);
INSERT INTO public.site_users VALUES ('admin', 'admin@example.org', 'Admin', 'scrypt:32768:8:1$hWOogY81eOo5ntOJ$a14eb7e8149f9147170de93330189c2480c77c3419b3743dd2f194c27d1e3f06953d4f170dd3edeff9d8357b9feb3e50267ed312268f9143c7a92e29b6dde335', true, 1799150400000000);
SELECT pg_catalog.setval('public.noticebar_history_serial_seq', 21, true);
SELECT pg_catalog.setval('public.noticebar_notices_serial_seq', 15, true);
SELECT pg_catalog.setval('public.noticebar_queue_results_serial_seq', 1, false);
SELECT pg_catalog.setval('public.noticebar_queue_serial_seq', 2, true);
SELECT pg_catalog.setval('public.noticebar_scheduled_serial_seq', 1, false);
ALTER TABLE ONLY public.noticebar_actors
    ADD CONSTRAINT noticebar_actors_pkey PRIMARY KEY (notice_id, actor_id);
ALTER TABLE ONLY public.noticebar_addresses
    ADD CONSTRAINT noticebar_addresses_pkey PRIMARY KEY (user_id, channel);
ALTER TABLE ONLY public.noticebar_api_keys
    ADD CONSTRAINT noticebar_api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_available_channels
    ADD CONSTRAINT noticebar_available_channels_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.noticebar_broadcast_dismissals
    ADD CONSTRAINT noticebar_broadcast_dismissals_pkey PRIMARY KEY (user_id, broadcast_id);
ALTER TABLE ONLY public.noticebar_broadcasts
    ADD CONSTRAINT noticebar_broadcasts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_channels
    ADD CONSTRAINT noticebar_channels_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.noticebar_choices
    ADD CONSTRAINT noticebar_choices_pkey PRIMARY KEY (user_id, category, channel);
ALTER TABLE ONLY public.noticebar_counters
    ADD CONSTRAINT noticebar_counters_pkey PRIMARY KEY (metric, label);
ALTER TABLE ONLY public.noticebar_daily_totals
    ADD CONSTRAINT noticebar_daily_totals_pkey PRIMARY KEY (day, kind, channel, figure);
ALTER TABLE ONLY public.noticebar_deliveries
    ADD CONSTRAINT noticebar_deliveries_pkey PRIMARY KEY (notice_id, channel);
ALTER TABLE ONLY public.noticebar_digests
    ADD CONSTRAINT noticebar_digests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_events
    ADD CONSTRAINT noticebar_events_pkey PRIMARY KEY (user_id, dedupe_key);
ALTER TABLE ONLY public.noticebar_feed
    ADD CONSTRAINT noticebar_feed_pkey PRIMARY KEY (topic);
ALTER TABLE ONLY public.noticebar_heartbeats
    ADD CONSTRAINT noticebar_heartbeats_pkey PRIMARY KEY (job);
ALTER TABLE ONLY public.noticebar_history
    ADD CONSTRAINT noticebar_history_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY public.noticebar_history_readers
    ADD CONSTRAINT noticebar_history_readers_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.noticebar_languages
    ADD CONSTRAINT noticebar_languages_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.noticebar_muted_groups
    ADD CONSTRAINT noticebar_muted_groups_pkey PRIMARY KEY (user_id, group_key);
ALTER TABLE ONLY public.noticebar_notices
    ADD CONSTRAINT noticebar_notices_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY public.noticebar_outbox
    ADD CONSTRAINT noticebar_outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_processes
    ADD CONSTRAINT noticebar_processes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_profiles
    ADD CONSTRAINT noticebar_profiles_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.noticebar_push_devices
    ADD CONSTRAINT noticebar_push_devices_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_push_keys
    ADD CONSTRAINT noticebar_push_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_push_receipts
    ADD CONSTRAINT noticebar_push_receipts_pkey PRIMARY KEY (user_id, message, device_id);
ALTER TABLE ONLY public.noticebar_queue
    ADD CONSTRAINT noticebar_queue_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY public.noticebar_queue_results
    ADD CONSTRAINT noticebar_queue_results_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY public.noticebar_queue_users
    ADD CONSTRAINT noticebar_queue_users_pkey PRIMARY KEY (command_id, recipient_id);
ALTER TABLE ONLY public.noticebar_scheduled
    ADD CONSTRAINT noticebar_scheduled_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY public.noticebar_secret
    ADD CONSTRAINT noticebar_secret_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_sent_forms
    ADD CONSTRAINT noticebar_sent_forms_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_site_version
    ADD CONSTRAINT noticebar_site_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.noticebar_unread_counts
    ADD CONSTRAINT noticebar_unread_counts_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.noticebar_used_kinds
    ADD CONSTRAINT noticebar_used_kinds_pkey PRIMARY KEY (kind);
ALTER TABLE ONLY public.noticebar_user_tags
    ADD CONSTRAINT noticebar_user_tags_pkey PRIMARY KEY (user_id, tag);
ALTER TABLE ONLY public.noticebar_version
    ADD CONSTRAINT noticebar_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.site_attempts
    ADD CONSTRAINT site_attempts_pkey PRIMARY KEY (subject_digest);
ALTER TABLE ONLY public.site_invites
    ADD CONSTRAINT site_invites_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.site_links
    ADD CONSTRAINT site_links_pkey PRIMARY KEY (token_digest);
ALTER TABLE ONLY public.site_lock
    ADD CONSTRAINT site_lock_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.site_members
    ADD CONSTRAINT site_members_pkey PRIMARY KEY (project_id, user_id);
ALTER TABLE ONLY public.site_projects
    ADD CONSTRAINT site_projects_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.site_sign_ins
    ADD CONSTRAINT site_sign_ins_pkey PRIMARY KEY (token_digest);
ALTER TABLE ONLY public.site_users
    ADD CONSTRAINT site_users_pkey PRIMARY KEY (id);
CREATE INDEX ix_noticebar_sent_forms_expires_at ON public.noticebar_sent_forms USING btree (expires_at);
CREATE INDEX ix_site_attempts_expires_at ON public.site_attempts USING btree (expires_at);
CREATE UNIQUE INDEX ix_site_invites_email ON public.site_invites USING btree (email, project_id);
CREATE INDEX ix_site_invites_expires_at ON public.site_invites USING btree (expires_at);
CREATE INDEX ix_site_invites_project_id ON public.site_invites USING btree (project_id);
CREATE INDEX ix_site_links_user_id ON public.site_links USING btree (user_id);
CREATE INDEX ix_site_members_user_id ON public.site_members USING btree (user_id);
CREATE INDEX ix_site_projects_owner_id ON public.site_projects USING btree (owner_id);
CREATE INDEX ix_site_sign_ins_expires_at ON public.site_sign_ins USING btree (expires_at);
CREATE INDEX ix_site_sign_ins_user_id ON public.site_sign_ins USING btree (user_id);
CREATE UNIQUE INDEX ix_site_users_email ON public.site_users USING btree (email);
CREATE INDEX ix_site_users_is_admin ON public.site_users USING btree (is_admin);
CREATE INDEX noticebar_actors_by_actor ON public.noticebar_actors USING btree (actor_id);
CREATE INDEX noticebar_actors_by_user ON public.noticebar_actors USING btree (user_id);
CREATE UNIQUE INDEX noticebar_api_keys_by_digest ON public.noticebar_api_keys USING btree (digest);
CREATE INDEX noticebar_broadcast_dismissals_by_broadcast ON public.noticebar_broadcast_dismissals USING btree (broadcast_id);
CREATE INDEX noticebar_broadcasts_by_end ON public.noticebar_broadcasts USING btree (gone_at);
CREATE UNIQUE INDEX noticebar_broadcasts_by_key ON public.noticebar_broadcasts USING btree (key);
CREATE UNIQUE INDEX noticebar_broadcasts_by_serial ON public.noticebar_broadcasts USING btree (serial);
CREATE INDEX noticebar_deliveries_by_change ON public.noticebar_deliveries USING btree (changed_at);
CREATE INDEX noticebar_deliveries_by_digest ON public.noticebar_deliveries USING btree (digest_id, state, notice_id) WHERE (digest_id IS NOT NULL);
CREATE INDEX noticebar_deliveries_by_due ON public.noticebar_deliveries USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX noticebar_deliveries_by_user ON public.noticebar_deliveries USING btree (user_id);
CREATE INDEX noticebar_digests_by_change ON public.noticebar_digests USING btree (changed_at);
CREATE INDEX noticebar_digests_by_due ON public.noticebar_digests USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE UNIQUE INDEX noticebar_digests_by_period ON public.noticebar_digests USING btree (user_id, channel, cadence, period);
CREATE UNIQUE INDEX noticebar_digests_open ON public.noticebar_digests USING btree (user_id, channel, cadence) WHERE ((stage)::text = ANY ((ARRAY['planned'::character varying, 'queued'::character varying])::text[]));
CREATE INDEX noticebar_events_by_time ON public.noticebar_events USING btree (at);
CREATE INDEX noticebar_feed_by_mark ON public.noticebar_feed USING btree (mark);
CREATE INDEX noticebar_history_by_dedupe_key ON public.noticebar_history USING btree (dedupe_key, serial) WHERE (dedupe_key IS NOT NULL);
CREATE INDEX noticebar_history_by_group_key ON public.noticebar_history USING btree (group_key, serial) WHERE (group_key IS NOT NULL);
CREATE INDEX noticebar_history_by_key ON public.noticebar_history USING btree (key, serial) WHERE (key IS NOT NULL);
CREATE INDEX noticebar_history_by_user ON public.noticebar_history USING btree (user_id, serial);
CREATE INDEX noticebar_notices_by_category ON public.noticebar_notices USING btree (user_id, category, state, in_app, version);
CREATE INDEX noticebar_notices_by_creation ON public.noticebar_notices USING btree (user_id, created_at, serial) WHERE (((state)::text = 'unread'::text) AND (key IS NOT NULL));
CREATE INDEX noticebar_notices_by_expiry ON public.noticebar_notices USING btree (expires_at) WHERE (expires_at IS NOT NULL);
CREATE INDEX noticebar_notices_by_group ON public.noticebar_notices USING btree (user_id, group_key) WHERE (((state)::text = 'unread'::text) AND (group_key IS NOT NULL));
CREATE UNIQUE INDEX noticebar_notices_by_id ON public.noticebar_notices USING btree (id);
CREATE UNIQUE INDEX noticebar_notices_by_key ON public.noticebar_notices USING btree (key, user_id) WHERE ((key IS NOT NULL) AND ((state)::text <> 'resolved'::text));
CREATE INDEX noticebar_notices_by_news ON public.noticebar_notices USING btree (news_at) WHERE (news_at IS NOT NULL);
CREATE UNIQUE INDEX noticebar_notices_by_open_group ON public.noticebar_notices USING btree (user_id, open_group, kind) WHERE (open_group IS NOT NULL);
CREATE INDEX noticebar_notices_by_priority ON public.noticebar_notices USING btree (user_id, priority, version) WHERE (((state)::text = 'unread'::text) AND in_app);
CREATE INDEX noticebar_notices_by_settling ON public.noticebar_notices USING btree (settled_at) WHERE (settled_at IS NOT NULL);
CREATE INDEX noticebar_notices_by_snooze ON public.noticebar_notices USING btree (user_id, snoozed_until) WHERE (snoozed_until IS NOT NULL);
CREATE INDEX noticebar_notices_by_undo ON public.noticebar_notices USING btree (undo_until) WHERE (undo_until IS NOT NULL);
CREATE INDEX noticebar_notices_by_user ON public.noticebar_notices USING btree (user_id, state, in_app, version);
CREATE INDEX noticebar_notices_by_user_expiry ON public.noticebar_notices USING btree (user_id, expires_at) WHERE (expires_at IS NOT NULL);
CREATE INDEX noticebar_outbox_by_attempted_at ON public.noticebar_outbox USING btree (attempted_at) WHERE (attempted_at IS NOT NULL);
CREATE INDEX noticebar_outbox_by_due_at ON public.noticebar_outbox USING btree (channel, due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX noticebar_outbox_by_failure ON public.noticebar_outbox USING btree (channel, is_own_fault) WHERE (failure IS NOT NULL);
CREATE INDEX noticebar_outbox_by_state ON public.noticebar_outbox USING btree (channel, state, queued_at);
CREATE INDEX noticebar_outbox_by_user ON public.noticebar_outbox USING btree (user_id, queued_at);
CREATE UNIQUE INDEX noticebar_push_devices_by_endpoint ON public.noticebar_push_devices USING btree (endpoint_hash);
CREATE INDEX noticebar_push_devices_by_sight ON public.noticebar_push_devices USING btree (seen_at);
CREATE INDEX noticebar_push_devices_by_user ON public.noticebar_push_devices USING btree (user_id);
CREATE INDEX noticebar_push_receipts_by_time ON public.noticebar_push_receipts USING btree (at);
CREATE UNIQUE INDEX noticebar_queue_by_id ON public.noticebar_queue USING btree (id);
CREATE INDEX noticebar_queue_by_key ON public.noticebar_queue USING btree (key);
CREATE INDEX noticebar_queue_by_listing ON public.noticebar_queue USING btree (users_listed);
CREATE INDEX noticebar_queue_results_by_command ON public.noticebar_queue_results USING btree (command_id, topic);
CREATE INDEX noticebar_queue_users_by_recipient ON public.noticebar_queue_users USING btree (recipient_id);
CREATE INDEX noticebar_scheduled_by_actor ON public.noticebar_scheduled USING btree (actor_id) WHERE (actor_id IS NOT NULL);
CREATE UNIQUE INDEX noticebar_scheduled_by_key ON public.noticebar_scheduled USING btree (key, user_id) WHERE (key IS NOT NULL);
CREATE INDEX noticebar_scheduled_by_time ON public.noticebar_scheduled USING btree (due_at, serial);
CREATE INDEX noticebar_scheduled_by_user ON public.noticebar_scheduled USING btree (user_id, group_key);
CREATE INDEX noticebar_user_tags_by_tag ON public.noticebar_user_tags USING btree (tag);
CREATE TRIGGER noticebar_actors_cleared AFTER UPDATE OF actor_count ON public.noticebar_notices FOR EACH ROW WHEN (((old.actor_count > 0) AND (new.actor_count = 0))) EXECUTE FUNCTION public.noticebar_delete_actors();
CREATE TRIGGER noticebar_actors_deleted AFTER DELETE ON public.noticebar_notices FOR EACH ROW WHEN ((old.actor_count > 0)) EXECUTE FUNCTION public.noticebar_delete_actors();
CREATE TRIGGER noticebar_count_delete AFTER DELETE ON public.noticebar_notices REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.noticebar_count_delete();
CREATE TRIGGER noticebar_count_insert AFTER INSERT ON public.noticebar_notices REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.noticebar_count_insert();
CREATE TRIGGER noticebar_count_update AFTER UPDATE ON public.noticebar_notices REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.noticebar_count_update();
ALTER TABLE ONLY public.site_invites
    ADD CONSTRAINT site_invites_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.site_projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.site_links
    ADD CONSTRAINT site_links_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.site_users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.site_members
    ADD CONSTRAINT site_members_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.site_projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.site_members
    ADD CONSTRAINT site_members_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.site_users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.site_projects
    ADD CONSTRAINT site_projects_owner_id_fkey FOREIGN KEY (owner_id) REFERENCES public.site_users(id);
ALTER TABLE ONLY public.site_sign_ins
    ADD CONSTRAINT site_sign_ins_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.site_users(id) ON DELETE CASCADE;